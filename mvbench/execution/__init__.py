"""Running cells: worker processes, the local pool, Dask and the output folder."""
