"""One model of a study's findings, and the formats that are rendered from it."""
