"""Files of every format as rows and columns. `opening.open_source` is the way in."""
