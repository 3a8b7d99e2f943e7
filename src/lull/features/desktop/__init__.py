"""This machine's desktop: what the user is doing there, and pop-ups."""
