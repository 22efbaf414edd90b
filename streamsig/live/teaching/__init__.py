"""Recording prompted takes into a data set."""
