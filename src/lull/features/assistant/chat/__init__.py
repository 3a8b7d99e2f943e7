"""Conversation with the user."""
