"""A module per command, each with SUMMARY, EXAMPLE, add_arguments() and run()."""
