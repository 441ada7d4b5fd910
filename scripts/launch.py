"""Starts the command. Unlike `python -m`, this keeps the user's folder out of the import path."""

import runpy

runpy.run_module("handlebench", run_name="__main__")
