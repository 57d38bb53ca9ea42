"""Weights that other libraries saved, and ours under PyG's names."""
