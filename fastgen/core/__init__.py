"""What every floor of the package shares: geometry, packed cells, seeds, rules, checks and threads."""

from fastgen.core import sources as sources  # It must see the files before any of them is imported.
