"""The file that holds a run between generations, and knows which run that is."""

import io
import json
import pickle
import sys
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any

import cloudpickle
import numpy as np
from pymoo.core.algorithm import Algorithm, LoopwiseAlgorithm
from pymoo.core.population import Population
from pymoo.core.problem import Problem

from .errors import InputError
from .files import write_atomically
from .fingerprints import CODE, digests

LIBRARIES = "pymoo-gmdh", "pymoo", "numpy"  # whose objects the file holds
# Attributes that show, spread or save work, and don't change its result.
ALGORITHM_EXTRAS = {"callback", "display", "output", "verbose", "progress"}
PROBLEM_EXTRAS = {"callback", "elementwise_runner", "cache"}


class Checkpoint:
    """A line of JSON with digests of the run's definition, then the algorithm as a pickle.

    `algorithm` and `options` are as given to `minimize`. `running` is the copy that is set up.
    """

    def __init__(
        self, path: Path, algorithm: Algorithm, options: dict[str, Any], running: Algorithm
    ) -> None:
        self.path, self.job = path, (running.problem, algorithm, options)
        self.live = [running.problem, running.callback, running.display]  # given again, not saved
        self.definition, self.header = _definition(*self.job), b""
        if isinstance(running, LoopwiseAlgorithm):
            raise _unsaveable(running, "it keeps its state in a generator")
        self._pickled(running)

    def save(self, running: Algorithm) -> None:
        if not self.header:
            # What the run itself has changed, such as a counter or a cache, doesn't define it.
            now = _definition(*self.job)
            fixed = {part: was for part, was in self.definition.items() if now.get(part) == was}
            self.header = json.dumps(fixed).encode() + b"\n"
        write_atomically(self.path, self.header + self._pickled(running))

    def restore(self) -> Algorithm:
        live = self.live

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, place: int) -> Any:
                return live[place]

        with self.path.open("rb") as file:
            self.header = file.readline()
            self._check_header()
            try:
                running, elapsed = Unpickler(file).load()
            except (pickle.UnpicklingError, EOFError) as error:
                raise InputError(f"{self.path} is damaged ({error}): remove it") from None
        running.start_time = time.time() - elapsed
        return running

    def _check_header(self) -> None:
        try:
            saved = json.loads(self.header)
        except ValueError:
            saved = None
        if not isinstance(saved, dict) or saved.get("versions") != self.definition["versions"]:
            raise InputError(
                f"{self.path} is damaged, or not a checkpoint of {self.definition['versions']}: "
                "remove it, or name another file"
            )
        if changed := [part for part in saved if self.definition.get(part) != saved[part]]:
            raise InputError(
                f"{self.path} is not a checkpoint of this problem, algorithm, termination and "
                f"seed, as {changed[0]} has changed: remove it, or name another file"
            )

    def _pickled(self, running: Algorithm) -> bytes:
        elapsed = time.time() - (running.start_time or 0)
        try:
            _Pickler(file := io.BytesIO(), self.live).dump((running, elapsed))
        except (TypeError, pickle.PicklingError) as error:
            raise _unsaveable(running, str(error)) from error
        return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    """Saves a placeholder for each of the `live` objects."""

    def __init__(self, file: io.BytesIO, live: list[Any]) -> None:
        super().__init__(file)
        self.places = {id(thing): place for place, thing in enumerate(live)}

    def persistent_id(self, thing: Any) -> int | None:
        return self.places.get(id(thing))

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, Population) and vars(thing):  # NumPy drops an archive's attributes
            return _population, (type(thing), np.asarray(thing), vars(thing))
        script = vars(sys.modules["__main__"])
        if isinstance(thing, type | FunctionType) and script.get(thing.__name__) is thing:
            return NotImplemented  # by name: a copy would not share the script's variables
        return super().reducer_override(thing)


def _population(kind: type[Population], members: np.ndarray, attributes: dict) -> Population:
    population = members.view(kind)
    vars(population).update(attributes)
    return population


def _unsaveable(algorithm: Algorithm, cause: str) -> InputError:
    return InputError(f"{type(algorithm).__name__} can't be saved ({cause}): use minimize")


def _definition(problem: Problem, algorithm: Algorithm, options: dict[str, Any]) -> dict[str, str]:
    """The digests of all that decides a run. A problem's `fingerprint` stands for its data."""
    python = f"Python {sys.version_info.major}.{sys.version_info.minor}"
    parts = {"versions": ", ".join([python, *(f"{name} {version(name)}" for name in LIBRARIES)])}
    describe = partial(digests, problem, algorithm)
    own = describe(Problem=type(problem), Algorithm=type(algorithm))
    if (stated := getattr(problem, "fingerprint", None)) is None:
        own |= describe(problem=_without(PROBLEM_EXTRAS, vars(problem)))
    else:
        own = {part: digest for part, digest in own.items() if part.endswith(CODE)}
        shape = problem.n_var, problem.n_obj, problem.n_constr, problem.xl, problem.xu
        own |= describe(fingerprint=stated() if callable(stated) else stated, shape=shape)
    settings = _without(ALGORITHM_EXTRAS, vars(algorithm) | options)
    return parts | own | describe(algorithm=settings)


def _without(names: set[str], settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in names}
