"""The methods. Each has its features and read-outs in one package, and what fits them in its `fitting`."""
