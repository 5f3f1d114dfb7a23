"""What a fixed camera learns of its own tray from play, and how that helps it to read."""
