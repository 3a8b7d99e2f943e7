"""“Where you were”, the first line of the bundle after a meeting or an absence."""
