"""Tables: from rules where they are drawn, and from alignment where they are not."""
