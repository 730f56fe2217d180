"""Vision-language models that read the frames which selectors pick."""
