"""Which sample a scan belongs to, the sample sheet, and running statistics."""
