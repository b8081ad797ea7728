"""Text to senses to WordNet Domains."""
