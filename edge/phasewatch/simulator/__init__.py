"""Simulated steels and a simulated microscope, for the demo, the tests and the trainer."""
