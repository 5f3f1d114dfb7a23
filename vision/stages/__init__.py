"""The stages that take one frame to a reading or a refusal. `pipeline` runs them in order."""
