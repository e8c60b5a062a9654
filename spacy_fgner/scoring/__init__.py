"""Metrics, intervals and the error breakdown."""
