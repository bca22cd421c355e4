"""Reading the sample sheet."""
