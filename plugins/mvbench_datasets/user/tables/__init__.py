"""One table, or a file for each view: what each column is, and how the files' rows match."""
