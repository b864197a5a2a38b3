"""The limits of a fetch. The tool description quotes them, so this module imports nothing."""

# After decompression.
MAX_PAGE_BYTES = 16 * 1024 * 1024
# For one page, redirects included.
TIMEOUT_S = 30
MAX_REDIRECTS = 5
MAX_REQUESTS = 20
# For a whole call: under Codex's own tool timeout, so that the report still reaches the model.
CALL_TIMEOUT_S = 270
