"""The significance tests. They know numbers, and nothing of studies."""
