"""What each outside platform sends, and how a description is written to it."""
