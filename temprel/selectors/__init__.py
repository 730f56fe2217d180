"""Frame selectors: arrays in, indices out."""
