"""The feature CRF: its features, its weights and its two trainers."""
