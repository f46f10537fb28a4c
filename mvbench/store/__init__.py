"""`results.db`: all that a run found. Statistics and reports read nothing else."""
