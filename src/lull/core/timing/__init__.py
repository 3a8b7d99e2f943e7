"""Finding the moments when one piece of work is ending, from the windows in use alone."""
