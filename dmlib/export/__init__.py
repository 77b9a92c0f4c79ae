"""The course's material in other formats."""
