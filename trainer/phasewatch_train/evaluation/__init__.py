"""Judging labelers: scores, baselines, and the reports that show them."""
