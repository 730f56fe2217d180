"""Seeded plans, and their views as signals and as videos."""
