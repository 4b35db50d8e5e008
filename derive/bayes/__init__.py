"""Families, models, and the moves that derive a posterior from them."""
