"""What a report says about one run: a module per subject, each giving blocks."""
