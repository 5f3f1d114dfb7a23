"""The scene renderer behind training and the simulator. The reader never imports it."""
