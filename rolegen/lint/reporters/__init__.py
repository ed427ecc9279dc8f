"""Format the result of lint. There is one module for each output format."""
