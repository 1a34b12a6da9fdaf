"""The service around the method: roles, store, bus and command line."""
