"""Measures of attention, from the coefficients alone."""
