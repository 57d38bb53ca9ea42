"""The attention layer and the network, as functions of their weights."""
