"""What sections and renderers share: blocks, an indexed run, styles and number formats."""
