"""From stored rows to findings and data frames."""
