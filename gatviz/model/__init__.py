"""The network: its description, the dense reference and the sparse layers."""
