"""Multi-view data: views, data sets, their rows and their audit."""
