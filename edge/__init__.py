"""What runs at the instrument. Imports neither torch nor the trainer."""
