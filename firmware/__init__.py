"""Everything with side effects: the device, its storage and the command."""
