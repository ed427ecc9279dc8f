"""Use roles from other repositories: the work behind `rolegen add` and `rolegen update`."""
