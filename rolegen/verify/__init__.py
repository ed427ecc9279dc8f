"""Three-layer verification of a finished artifact."""
