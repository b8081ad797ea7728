"""Reading and writing: documents, Wikipedia dumps and model files."""
