"""All that happens in one cell: its rows' roles, view generation, tuning, fitting and scoring."""
