"""Plans a vLLM server for a model and the GPUs at hand."""
