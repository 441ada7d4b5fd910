"""What every command needs: paths, processes, files, messages and exit codes."""
