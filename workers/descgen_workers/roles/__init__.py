"""What each role does with an event or a job."""
