"""From what the user names to a module that one flavour of the C programs can load."""
