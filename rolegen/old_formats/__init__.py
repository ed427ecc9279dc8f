"""For earlier releases: code that only reads what they stored. It defines those formats, so it never changes."""
