"""The device as pure code: events in, effects and screens out."""
