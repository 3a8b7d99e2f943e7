"""Stores what timing learns, and takes the user's ratings."""
