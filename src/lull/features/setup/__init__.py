"""The guided set-up: one list of steps for the cockpit and `lull setup`, and how to take it all back."""
