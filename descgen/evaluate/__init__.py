"""The quality report: a module for each section, and `run` to put them together. And blind judging."""

DEFAULT_JUDGE = "facebook/bart-large-mnli"
