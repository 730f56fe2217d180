"""Plots, the HTML page, and pictures of one item."""
