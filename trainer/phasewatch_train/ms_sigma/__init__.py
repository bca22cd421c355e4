"""Training and judging the Ms-sigma models."""
