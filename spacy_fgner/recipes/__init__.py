"""Work on whole pipelines."""
