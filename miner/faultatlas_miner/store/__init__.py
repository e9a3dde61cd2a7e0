"""The DuckDB store: one module of queries per group of tables."""
