"""What proves that hooks work."""
