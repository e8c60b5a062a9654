"""Many runs, on one machine or a Ray cluster, and their reports."""
