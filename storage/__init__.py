"""History: a journal that is sealed to Parquet, and read through DuckDB views."""
