"""Measures of attention, and experiments on a trained model."""
