"""Choosing what `phasewatch plot` shows."""
