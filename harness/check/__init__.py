"""Find the faults that show only when hooks run."""
