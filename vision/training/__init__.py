"""Rebuilds the models from rendered scenes. Needs torch, and is left out of the wheel."""
