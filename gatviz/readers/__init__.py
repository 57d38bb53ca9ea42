"""Graph files and objects in, a Graph out."""
