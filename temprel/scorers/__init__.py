"""Query relevance from pretrained models, and its cache."""
