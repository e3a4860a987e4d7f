"""Vision-language models: what to ask each one, how to run it, and how to read and check its reply."""
