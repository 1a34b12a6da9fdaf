"""Making the weights: the classifier, from a platform's labels or ours, and the entailment model."""
