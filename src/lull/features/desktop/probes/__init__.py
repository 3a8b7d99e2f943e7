"""What is on the desktop: one small probe for each thing that a platform can tell."""
