"""The studio: a local page on which to teach, try, review and connect."""
