"""The quality report: a module for each section, and `run` to put them together."""

DEFAULT_JUDGE = "facebook/bart-large-mnli"
