"""The plan of a run, its corpus readers, optimizer and log."""
