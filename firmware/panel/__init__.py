"""The web page that shows the device on a phone."""
