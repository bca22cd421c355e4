"""Training and judging the grain labeler."""
