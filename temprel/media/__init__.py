"""Decoding, timestamps, and motion and audio curves."""
