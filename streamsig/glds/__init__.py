"""Tensor linear dynamical systems and the Grassmann manifold, on arrays."""
