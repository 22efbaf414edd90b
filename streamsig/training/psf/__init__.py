"""Training the `psf` method."""
