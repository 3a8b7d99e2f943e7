"""Goals: a tree with progress that rolls up, and the arithmetic of pace."""
