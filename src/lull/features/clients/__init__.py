"""Cockpit tabs, remote sensors and other clients on /ws."""
