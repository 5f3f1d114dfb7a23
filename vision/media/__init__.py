"""Decodes photos and videos into frames, and resizes them."""
