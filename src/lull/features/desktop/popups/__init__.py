"""Pop-ups through each platform's notification service."""
