"""The Sophia pack: instructions, routing hints and reminders."""
