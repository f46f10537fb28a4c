"""Multi-view data: views, data sets and the files that they come from."""
