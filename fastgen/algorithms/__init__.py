"""The public functions on arrays. Each checks its arguments, allocates, and calls a kernel."""
