"""The phasewatch-train command."""
