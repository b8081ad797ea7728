"""The bundled tables, built by scripts/lexicon. Each loads on first use, and never changes."""
