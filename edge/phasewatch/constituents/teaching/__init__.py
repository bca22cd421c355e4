"""Fitting the labeler to one grade: its list of constituents, and what the answers teach."""
