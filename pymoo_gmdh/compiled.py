"""How kernels are compiled: cached on disk, and free of the GIL so that threads can share work."""

from numba import njit

kernel = njit(cache=True, nogil=True, error_model="numpy")

# May reorder sums and fuse multiply-adds, which lets loops vectorise. NaN and inf still propagate.
vector_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})

# For helpers that only kernels call: each caller compiles them in, under its own rules.
inlined = njit(inline="always")
