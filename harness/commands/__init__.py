"""One module for each `hookrig` command, holding a function of the same name."""
