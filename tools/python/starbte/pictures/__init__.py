"""The pictures of `starbte plot`. They need only NumPy and Matplotlib."""

import matplotlib

if getattr(matplotlib, "__version_info__", ()) < (3, 6):
    raise ImportError(f"it has Matplotlib {matplotlib.__version__}")
