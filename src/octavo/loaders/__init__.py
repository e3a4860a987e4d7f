"""Loaders for RAG frameworks: `octavo.loaders.langchain` and `octavo.loaders.llama_index`."""
