"""From a spec to the files that it stands for."""
