"""Full-text indexes: one for each project, and one for each thread."""
