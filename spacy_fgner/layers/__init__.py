"""Encoders, heads and the CRF. Plain torch, no spaCy."""
