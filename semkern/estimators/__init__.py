"""The scikit-learn estimators, from raw text."""
