"""Reports, tables and other files for users."""
