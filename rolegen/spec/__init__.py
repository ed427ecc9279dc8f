"""The role spec: `definition` lists its keys, `load` reads it in three steps, and `model` is the result."""
