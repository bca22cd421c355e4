"""The numbered report: what it says, and how that becomes HTML or PDF."""
