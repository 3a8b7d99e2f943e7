"""Other apps' notifications, passed through the gate."""
