from .dask_arrays import to_dask as to_dask
from .to_disk import generate_to as generate_to
