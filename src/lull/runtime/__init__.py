"""The kernel that every feature builds on: the hub, the inbox, delivery, health and the clock."""
