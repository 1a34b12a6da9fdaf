"""What keeps the roles running: loops, health, metrics and logs."""
