"""Running code: languages, process trees, and the output that they leave."""
