"""Everything that writes to a store: committing scans, actions, and tying samples to models."""
