"""The catalogue of named graphs: samples, generators and downloads."""
