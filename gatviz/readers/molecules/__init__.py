"""Molecules, from SMILES and SDF."""
