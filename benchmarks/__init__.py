"""Speed and memory beside baselines, and the studies behind docs/validity.md."""
