"""`octavo bench`: acceptance on the user's own documents."""
