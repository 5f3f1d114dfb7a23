"""What puts Bluesday on a Pi. The modules here run before its libraries are installed."""
