"""A renderer of blocks or tables for each file format."""
