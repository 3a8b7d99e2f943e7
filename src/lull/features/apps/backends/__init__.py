"""What stands between apps and the desktop's banners. Each runs outside Lull, so that it outlives a failure."""
