"""Cleaning text and splitting it, as every step needs."""
