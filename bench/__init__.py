"""Benchmarks against the Python that hullspeed's users would otherwise write."""

import os

# Libraries read these as they load. A contestant gets one thread unless it starts more of its own.
for _name in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[_name] = "1"

# Importing raptorbt would otherwise ask the network for its latest version.
os.environ["RAPTORBT_NO_VERSION_CHECK"] = "1"
