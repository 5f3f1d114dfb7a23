"""Follows a stream of frames, and says when the dice have come to rest."""
