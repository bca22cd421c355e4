"""Grains and steels to train on and to score on, from a store or from the simulator."""
