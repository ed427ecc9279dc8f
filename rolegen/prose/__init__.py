"""What descriptions, prompts and rules say, read with patterns and word lists alone."""
