"""Metrics, statistics, leaderboards and what explains them."""
