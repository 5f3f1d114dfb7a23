"""The parts on the bench. Each imports its hardware library only when it is opened."""
