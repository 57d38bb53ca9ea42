"""What a table's columns mean: targets, features and the split."""
