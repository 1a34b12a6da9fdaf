"""The second step: what buyers say about a product, and how many of them say it."""
