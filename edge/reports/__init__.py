"""Maps, HTML reports and tables."""
