"""A simulated household, which uses the real device for weeks while a plain model checks it."""
