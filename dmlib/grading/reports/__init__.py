"""Stage 5: the pages, the platform's worksheet and the gradebook."""
