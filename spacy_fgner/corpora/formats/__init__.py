"""One reader per format. Each yields Records, or Passages where the source has no tokens."""
