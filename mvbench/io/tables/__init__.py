"""Reading tables as people and spreadsheets save them. `reading.read_table` is the way in."""
