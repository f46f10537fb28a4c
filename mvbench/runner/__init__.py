"""From a suite to a filled store: planning cells, and running them in other processes."""
