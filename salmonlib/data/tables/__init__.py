"""From one file to one table."""
