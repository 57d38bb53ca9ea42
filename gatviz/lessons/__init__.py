"""The lessons and the worked calculation: their text, their models and their numbers."""
