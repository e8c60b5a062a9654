"""Device, precision, batches, and saving and loading."""
