"""A small graph and one attention layer to play with, computed in the browser."""
