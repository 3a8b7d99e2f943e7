"""Starting Lull at login: one module a system, each with `install`, `uninstall` and `entry`."""
