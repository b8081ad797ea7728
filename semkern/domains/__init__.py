"""Text to senses to WordNet Domains, and labelled collections from those."""
