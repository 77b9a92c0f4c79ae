"""Stage 2: reading the uploads, the notebooks and the instructor's sheets, without running anything."""
