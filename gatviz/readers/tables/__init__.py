"""Delimited text and spreadsheets, as tables of edges and nodes."""
