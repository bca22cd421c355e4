"""Replaying a store's records into samples, statistics and verdicts. Nothing here writes a record."""
