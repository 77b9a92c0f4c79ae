"""Programs that generate parts of the course."""
