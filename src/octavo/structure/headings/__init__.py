"""The heading tree: candidates, the evidence for each, the choice among them, and their levels."""
