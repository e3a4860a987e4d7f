"""`octavo doctor`: what is installed and usable, and the remedy for each gap."""
