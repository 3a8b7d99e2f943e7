"""ActivityWatch as a source of windows and idle time."""
