"""The text of the window in front. Pictures and text stay in memory."""
