"""Urgent messages on the phone, and a heartbeat for a monitor."""
