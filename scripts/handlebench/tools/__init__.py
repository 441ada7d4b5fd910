"""A module per outside tool."""
