"""Finished pages in, text or files out. Each writer streams."""
