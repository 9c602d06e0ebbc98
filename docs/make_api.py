"""Writes docs/api.md from the docstrings: python docs/make_api.py"""

import importlib
import inspect
import re
from pathlib import Path

MODULES = {
    "pymoo_gmdh": None,
    "pymoo_gmdh.robust": None,
    "pymoo_gmdh.robust.problems": ["NetworkProblem"],
    "pymoo_gmdh.robust.sensitivity": ["spread", "contributions"],
    "pymoo_gmdh.eda": None,
    "pymoo_gmdh.problems": None,
    "pymoo_gmdh.plots": None,
    "pymoo_gmdh.runs": ["minimize_resumable", "minimize_merged"],
    "pymoo_gmdh.parallel": ["Cluster"],
}
NOT_CONSTRUCTED = {"GMDHNetwork", "NetworkProblem", "BuildingBlock"}  # by users, that is
INTERNAL = {  # members that serve pymoo or the package itself
    "Cluster.count",
    "Cluster.map",
    "NetworkProblem.fingerprint",
    "NetworkSet.to_json",
    "SurrogateProblem.bounds",
}
INHERITED = {  # the members for users that come from a base class
    "GMDHNetwork": "predict predict_interval out_of_range distance input_names n_symbols is_short",
    "GMDHRegressor": "fit select out_of_range contributions",
    "GMDHClassifier": "select out_of_range contributions",
}
EXAMPLE = re.compile(r"^ *>>> .*(?:\n.+)*", re.MULTILINE)


def call(name, thing):
    """The name with its parameters, less their annotations, if users call it."""
    if name in NOT_CONSTRUCTED or not callable(thing):
        return ""
    parameters = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def entry(level, name, thing):
    text = EXAMPLE.sub(r"```pycon\n\g<0>\n```", inspect.cleandoc(thing.__doc__ or ""))
    return "\n\n".join(filter(None, [f"{'#' * level} {name}", call(name, thing), text]))


def entries(name, thing):
    yield entry(3, name, thing)
    own = vars(thing) if inspect.isclass(thing) else ()
    for member in dict.fromkeys([*own, *INHERITED.get(name, "").split()]):
        value = getattr(thing, member)
        code = getattr(value, "fget", getattr(value, "func", value))  # behind any property
        ours = getattr(code, "__module__", "").startswith("pymoo_gmdh")
        is_public = not member.startswith("_") and f"{name}.{member}" not in INTERNAL
        if ours and value.__doc__ and is_public:
            yield entry(4, f"{name}.{member}", value)


def render():
    parts, shown = ["# API reference", "Generated from the docstrings by `docs/make_api.py`."], []
    for module_name, names in MODULES.items():
        module = importlib.import_module(module_name)
        parts.append(f"## {module_name}")
        for name in names or module.__all__:
            if (thing := getattr(module, name)) not in shown:
                shown.append(thing)
                parts += entries(name, thing)
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(render(), encoding="utf-8")
