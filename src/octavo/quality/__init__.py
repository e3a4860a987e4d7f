"""How far a result can be trusted: the report, and acceptance against an outline."""
