"""Processes, threads, signals, HTTP and D-Bus. Nothing here knows what Lull is for."""
