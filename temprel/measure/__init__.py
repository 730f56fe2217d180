"""The one way from an item or a video to candidates."""
