"""The searches and caches that make the methods fast. No engine imports a method."""
