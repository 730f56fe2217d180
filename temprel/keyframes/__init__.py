"""Keyframes of a user's own videos."""
