"""Colours, maps, plots and the wording that screens and pages share."""
