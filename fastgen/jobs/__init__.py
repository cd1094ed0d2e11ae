"""Work too large for memory, written as it is made."""

from fastgen.jobs.streaming import generate_to

__all__ = ["generate_to"]
