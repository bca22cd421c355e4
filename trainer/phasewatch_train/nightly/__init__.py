"""Retraining unattended, with a gate that lets only a better model through."""
