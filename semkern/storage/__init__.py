"""Model files: the schema, and a migration for each older format."""
