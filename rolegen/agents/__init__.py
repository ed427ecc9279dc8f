"""Run the real clients, either against a scripted model on a loopback port or with the user's own setup."""
