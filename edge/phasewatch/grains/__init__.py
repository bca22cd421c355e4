"""Orientations, segmentation and grain features: arrays in, arrays out."""
