"""One item as a figure or a reel."""
