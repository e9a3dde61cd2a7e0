"""The pipeline's steps, their Prefect flow and the command line."""
