"""Commands and webhooks that run when the user's state changes."""
