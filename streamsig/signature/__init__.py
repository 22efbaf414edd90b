"""Path signatures on arrays."""
