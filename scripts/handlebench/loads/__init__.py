"""The user's own load: a scenario or a trace."""
