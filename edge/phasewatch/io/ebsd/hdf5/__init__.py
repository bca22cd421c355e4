"""The vendors' HDF5 layouts. Stored patterns are never read."""
