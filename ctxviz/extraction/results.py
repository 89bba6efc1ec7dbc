import numpy as np

from ctxviz.extraction.job import FLAGS
from ctxviz.runtime.progress import task

_kept = {}


class Results:
    notices = ()

    def __init__(self, job, targets, *, cache=True):
        self.job = job
        key = (job.location, job.pooling, tuple(job.sites), tuple(targets))
        if key not in _kept:
            arrays = {site: np.empty((len(targets), job.info.widths[site]), np.float32) for site in job.sites}
            arrays[FLAGS] = np.empty((len(targets), 3), np.int32)
            with task(f"Running {job.info.name}", len(targets)) as advance:
                for rows, block in job.run(targets):
                    for name, array in arrays.items():
                        array[rows] = block[name]
                    advance(len(rows))
            _kept[key] = arrays
        self._arrays = _kept[key]

    def __getitem__(self, name):
        return self._arrays[name].copy()
