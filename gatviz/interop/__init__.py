"""Models from other libraries: checkpoints and live capture."""
