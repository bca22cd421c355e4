"""Adding records to a store. Code that only reads a store does not import this package."""
