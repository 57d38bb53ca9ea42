"""Attention from a live model of any architecture, by watching its softmaxes."""
