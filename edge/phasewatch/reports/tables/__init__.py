"""Samples, fields and grains as tables, and the files that hold them."""
