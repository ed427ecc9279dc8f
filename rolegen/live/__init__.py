"""Run the real clients: against a scripted model on loopback, or as the user has set them up."""
