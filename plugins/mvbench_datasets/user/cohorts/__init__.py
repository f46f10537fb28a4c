"""A training cohort and a test cohort: reading each, and putting one below the other."""
