"""The rules of the games: standard library only, with no clock, I/O or randomness."""
