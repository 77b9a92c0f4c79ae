"""Stage 1: the key and the handout."""
