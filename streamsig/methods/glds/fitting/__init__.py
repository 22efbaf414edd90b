"""Training the `glds` method."""
