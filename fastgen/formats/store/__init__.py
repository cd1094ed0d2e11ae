"""`.zarr`: a Zarr 3 store in checksummed chunks, which many workers can write and a later run can finish."""

from fastgen.core.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
