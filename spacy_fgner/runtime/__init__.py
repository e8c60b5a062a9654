"""Device, precision and saved weights."""
