"""The pipeline's steps, their Prefect flows and the command line."""
