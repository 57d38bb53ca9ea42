"""The training loop, and the run that it produces."""
