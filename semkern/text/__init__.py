"""Text to term counts and tf-idf weights."""
