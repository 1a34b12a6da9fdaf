"""The first step: a review becomes sentences, and the useful ones join its product's pool."""
