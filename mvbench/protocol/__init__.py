"""What happens to the rows of one split: partition, view generation, tuning, scoring."""
