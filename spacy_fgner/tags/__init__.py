"""Entities and their tags. Plain Python."""
