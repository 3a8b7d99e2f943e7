"""Which held messages go now, together, and to which channel."""
