"""Suggesting a mode for a day, and switching to it if the user agrees."""
