"""The present state, gathered from the other features."""
