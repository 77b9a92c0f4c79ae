"""Stage 3: running each notebook in the sandbox, to get its answers."""
