"""Charts, every view by its name, and files for other programs."""
