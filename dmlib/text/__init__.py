"""Documents for users: their blocks, their notation and their HTML."""
