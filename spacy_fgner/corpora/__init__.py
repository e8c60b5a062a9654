"""One reader per format, one record type, DocBin shards, and the catalogue."""
