"""The plan for the day: what matters, who is waiting, what the user picked, and whether it fits."""
