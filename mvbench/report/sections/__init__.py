"""What each section of a report says, as blocks of plain text."""
