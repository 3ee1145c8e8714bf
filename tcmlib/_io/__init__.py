"""Files, folders and kernels."""
