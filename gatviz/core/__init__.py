"""The types that everything else passes around, their limits and errors, and their file."""
