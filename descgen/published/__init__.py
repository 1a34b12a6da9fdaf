"""The parts of the published method, which is the yardstick."""
