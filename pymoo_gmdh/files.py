"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """An existing file keeps its permissions, and a link goes on pointing at it."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
