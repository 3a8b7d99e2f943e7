"""Commits and branches in the user's repositories."""
