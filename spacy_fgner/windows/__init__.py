"""From a Doc to words, windows and batches, and from tag scores back to entities."""
