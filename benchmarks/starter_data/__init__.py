"""What the starter models learn from: labelled scenes, made of free recordings and of synthetic motion."""
