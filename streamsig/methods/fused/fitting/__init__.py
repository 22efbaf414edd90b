"""Training the `fused` method."""
