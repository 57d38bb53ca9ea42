"""The parts of the Open page."""
