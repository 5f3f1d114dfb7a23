"""Drivers for the hardware. Each imports its hardware library only when it is opened."""
