"""Digests of everything that an object's behaviour rests on: its data and its code.

One hash of a pickle won't do. It leaves out code, differs between equal objects, fails on a
lambda, and can't say which part has changed.
"""

import hashlib
import random
import re
import site
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import numpy as np

CODE = "(code)"  # ends the name of each part that is code
ATOMS = (type(None), type(...), bool, int, float, complex, str, bytes)
DEFINED_IN_PYTHON = 1 << 9  # the flag of a class that isn't built in
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)  # state, not definition
# What Python notes on a class, in part only once the class has been used.
BOOKKEEPING = re.compile(
    r"__(doc|module|firstlineno|slotnames|annotat\w+|static_attributes|dataclass_fields)__|_abc_impl"
)

Parts = Iterator[tuple[str, Any]]


def digests(*passed_over: Any, **things: Any) -> dict[str, str]:
    """A digest for each part that can be reached from `things`, named like `problem.weights`."""
    found: dict[str, str] = {}
    seen = {id(thing): thing for thing in passed_over}  # holds each, so that its id stays its own
    queue = deque(things.items())
    while queue:
        name, thing = queue.popleft()
        if (content := _content(thing)) is None:
            if id(thing) in seen:
                continue
            seen[id(thing)] = thing
            parts = list(_parts(thing))
            queue.extend((name + step, part) for step, part in parts)
            content = repr((type(thing).__qualname__, sorted(step for step, _ in parts))).encode()
        found[name] = hashlib.sha256(content).hexdigest()
    return found


def _content(thing: Any) -> bytes | None:
    """The bytes that stand for something without parts."""
    if isinstance(thing, ATOMS):
        return repr(thing).encode()
    if type(thing) is np.ndarray and not thing.dtype.hasobject:
        return repr((thing.dtype, thing.shape)).encode() + thing.tobytes()
    if type(thing) in (list, tuple) and all(isinstance(item, ATOMS) for item in thing):
        return repr(thing).encode()
    if isinstance(thing, set | frozenset):  # whose order differs from process to process
        return repr(sorted(sorted(digests(item=item).items()) for item in thing)).encode()
    if isinstance(thing, CodeType):  # without its file and lines, so that it may move
        constants = [_content(constant) or repr(constant) for constant in thing.co_consts]
        return repr((thing.co_code, thing.co_names, constants)).encode()
    return None


def _parts(thing: Any) -> Parts:
    if isinstance(thing, dict):
        for place, (key, value) in enumerate(thing.items()):
            if isinstance(key, ATOMS):
                yield (f".{key}" if isinstance(key, str) else f"[{key!r}]"), value
            else:
                yield f"[{place}]", (key, value)
    elif isinstance(thing, list | tuple):
        yield from ((f"[{place}]", item) for place, item in enumerate(thing))
    elif isinstance(thing, FunctionType):
        yield from _function_parts(thing)
    elif isinstance(thing, type):
        yield from _class_parts(thing)
    elif isinstance(thing, ModuleType):
        yield CODE, _installed(thing.__name__) or thing.__name__
    elif isinstance(thing, property):
        yield "", thing.fget
    elif isinstance(thing, staticmethod | classmethod) or "__wrapped__" in dir(thing):
        yield "", thing.__wrapped__  # such as a cached or compiled function
    elif not isinstance(thing, GENERATORS):
        yield from _object_parts(thing)


def _function_parts(function: FunctionType) -> Parts:
    """Its code and defaults, and the variables around it that it names."""
    yield CODE, function.__code__
    yield "(defaults)", (function.__defaults__, function.__kwdefaults__)
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    scope = {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}
    names = sorted(set(_names(function.__code__)))
    if library := _installed(function.__globals__.get("__name__")):
        yield f".module{CODE}", library
    else:
        scope |= {
            name: function.__globals__[name] for name in names if name in function.__globals__
        }
    reached = deque(scope.items())
    while reached:
        path, value = reached.popleft()
        if isinstance(value, LazyImportType):
            with suppress(ImportError):  # on a branch that can't run here
                reached.appendleft((path, value.resolve()))
            continue
        yield f".{path}", value
        if isinstance(value, ModuleType) and not _installed(value.__name__):
            inside = (name for name in names if name in vars(value) and name not in path.split("."))
            reached.extend((f"{path}.{name}", vars(value)[name]) for name in inside)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _class_parts(kind: type) -> Parts:
    library = _installed(kind.__module__)
    yield CODE, (kind.__qualname__, library)
    yield "(bases)", kind.__bases__
    if not library and kind.__flags__ & DEFINED_IN_PYTHON:
        for name, part in vars(kind).items():
            if not BOOKKEEPING.fullmatch(name):
                yield f".{name}", part


def _object_parts(thing: Any) -> Parts:
    """Its class, and what a pickle would hold. A file, a lock or a pool has its class alone."""
    yield "(class)", type(thing)
    try:
        reduced = thing.__reduce_ex__(4)
    except Exception:  # each library has its own way to refuse
        reduced = None, None, getattr(thing, "__dict__", None)
    if isinstance(reduced, str):
        reduced = None, reduced
    arguments, state, items, pairs = [*reduced, None, None, None][1:5]
    yield "(made from)", arguments
    yield from _parts(state) if isinstance(state, dict) else [("(state)", state)]
    if items or pairs:
        yield "(items)", [*(items or ()), *(pairs or ())]


@cache
def _installed(module: str | None) -> str:
    """A library's module is known by its file and version. The user's own modules give ""."""
    loaded, package = sys.modules.get(module or ""), (module or "").partition(".")[0]
    if package in ("__main__", "builtins"):  # a script's, or that of code given to `exec`
        return ""
    if package in sys.stdlib_module_names:
        return package
    file = Path(getattr(loaded, "__file__", None) or "")
    folders = *site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("purelib")
    if not (file.is_file() and (package == __package__ or any(map(file.is_relative_to, folders)))):
        return ""
    release = getattr(sys.modules[package], "__version__", "")
    return f"{release} {hashlib.sha256(file.read_bytes()).hexdigest()}"
