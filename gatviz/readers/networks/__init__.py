"""Formats and objects that describe a network outright."""
