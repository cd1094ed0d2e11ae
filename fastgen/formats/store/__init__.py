"""`.zarr`: a Zarr 3 store in checksummed chunks, which many workers can write and a later run can finish."""
