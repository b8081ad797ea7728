"""Semantic kernels and domain labels for text, from WordNet."""
