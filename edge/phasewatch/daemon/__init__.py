"""Watching folders, deciding that a file is ready, and analysing it in a worker."""
