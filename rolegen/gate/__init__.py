"""The gate's commands: they compare changed files and finished tasks with the receipts."""
