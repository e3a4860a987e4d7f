"""The seam between a file and its blocks: a page in, a draft page out."""
