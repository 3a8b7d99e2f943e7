"""What waits for the user on GitHub, asked through their own `gh`."""
