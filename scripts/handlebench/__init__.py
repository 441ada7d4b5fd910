"""The handlebench command: starts the C programs, does the statistics and draws."""
