"""A fitted text classifier and its explanations, which need no scikit-learn."""
