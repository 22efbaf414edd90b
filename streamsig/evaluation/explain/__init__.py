"""What drives each label of a model: joints, pairs, triples and spans of time."""
