"""What the user is doing, and whether this is a break."""
