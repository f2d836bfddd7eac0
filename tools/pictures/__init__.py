"""The pictures of `starbte plot`. They need only NumPy and Matplotlib."""
