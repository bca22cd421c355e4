"""The zarr store: immutable records and an index that can be rebuilt."""
