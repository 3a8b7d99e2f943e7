"""Processes, threads, signals, HTTP and D-Bus. Nothing here is specific to Lull."""
