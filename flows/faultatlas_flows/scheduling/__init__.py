"""The jobs under Prefect: flows, their schedules, and workers on other machines."""
