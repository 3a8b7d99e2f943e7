"""The tray icon: the state and the unread count at a glance, and a menu."""
