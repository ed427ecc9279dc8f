"""Read `rolegen.yaml`, the spec. `definition` lists its keys, `load` reads it, and `model` defines the result."""
