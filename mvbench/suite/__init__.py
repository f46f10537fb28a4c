"""Suite files: reading them, checking them, and binding their names to plugins."""
