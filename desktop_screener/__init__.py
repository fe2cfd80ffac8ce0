"""Offline title and abstract screening for systematic reviews."""

import os

# Set before NumPy loads. Its matrices here are small, and idle threads spin on the window's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

__version__ = "0.1.0"
APP_NAME = "Desktop Screener"
