"""Pixels to dice: no camera, clock, threads or game rules."""
