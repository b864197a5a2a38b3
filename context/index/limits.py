"""The limits of indexing and search. The tool descriptions quote them, so this module imports nothing."""

MAX_FILE_BYTES = 64 * 1024 * 1024
MAX_FOLDER_FILES = 100_000
# The answer to one query takes at most `limit` times this.
BYTES_PER_HIT = 666
MAX_REPLY_BYTES = 32_000
