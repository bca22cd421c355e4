"""Martensite start under stress: the physical estimate and the CNN's."""
