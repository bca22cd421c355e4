"""One module for each screen of the dashboard."""
