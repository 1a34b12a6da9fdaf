"""SQL: the tables, and the few statements that are more than a query."""
