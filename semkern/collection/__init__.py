"""From a Wikipedia dump, or any documents, to a labelled collection."""
