"""Stage 4: whose work each file is, and how many points it earns."""
