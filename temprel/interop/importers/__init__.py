"""Readers of other benchmarks' files: one module for each family of formats."""
