"""Work too large for memory or for one machine."""

from fastgen.jobs.dask_arrays import to_dask
from fastgen.jobs.to_disk import generate_to

__all__ = ["generate_to", "to_dask"]
