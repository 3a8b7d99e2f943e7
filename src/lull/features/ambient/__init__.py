"""Stores what ambient awareness learns, and lets the user correct it."""
