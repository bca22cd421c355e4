"""Martensite start under stress: of the austenite at the anneal, and of the retained austenite."""
