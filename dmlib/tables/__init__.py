"""Users' files: reading tables and baskets, inspecting them, and writing CSV and xlsx."""
