"""Refusing work that cannot fit in memory, before it starts."""

lazy import psutil

UNCHECKED_BYTES = 2**28  # bytes; work below this is not worth asking the system about


def require_memory(n_bytes: float, work: str) -> None:
    if n_bytes <= UNCHECKED_BYTES:
        return
    if n_bytes > (free := psutil.virtual_memory().available):
        raise MemoryError(
            f"{work} would need about {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {free / 1e9:,.1f} GB is free"
        )
