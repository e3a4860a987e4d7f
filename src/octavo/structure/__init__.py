"""Everything that needs more than one page. It streams the stored pages, and keeps only a small survey."""
