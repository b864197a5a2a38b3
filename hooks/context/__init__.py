"""The context pack: a journal of each thread, and the brief that restores it."""
