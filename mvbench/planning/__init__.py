"""From a bound suite to its cells, their cache keys and the work that is left."""
