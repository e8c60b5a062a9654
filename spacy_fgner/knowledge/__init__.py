"""Sources of knowledge, the indexes that hold them, and retrieval from those."""
