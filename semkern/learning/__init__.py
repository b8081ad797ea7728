"""Learning from features and labels: arrays in, arrays out."""
