"""What a fit found, described once for the terminal and the report."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..formula.export.classes import meaning
from ..formula.export.printing import printed_forms, printed_probabilities
from ..formula.loss import loss_of
from ..network import GMDHNetwork
from .blocks import Block, Chapter, Equations, Grid, Listing, Prose, Section, assignments, number
from .fits import TargetFit, marked_rows, recommended_models
from .shape import describe_shape
from .tables.messages import counted, listed, quoted
from .unseen import error_heading, unseen_error, unseen_figure
from .validity import validity


def chapters_of(fit: TargetFit, run: Sequence[TargetFit] = ()) -> list[Chapter]:
    """One for a front. Several classes get one on them all, and then one for each formula.

    `run` holds the fits of all targets.
    """
    unseen = Section("Error on unseen rows", [*unseen_error(fit)])
    if len(fit.members) == 1:
        title = f"Target {quoted(str(fit.y.name))}" if len(run) > 1 else ""
        return [Chapter(title, _sections(fit.estimator, unseen))]
    together = Section("The recommended formulas", [*_chain(fit)])
    chapters = [Chapter("All classes", {"recommended": together, "held_out": unseen})]
    for member in fit.members:
        first, *others = map(quoted, member.network_.columns.classes)
        title = f"The formula for {first} against {listed(others, most=3)}"
        chapters.append(Chapter(title, _sections(member, None)))
    return chapters


def _sections(member: Any, unseen: Section | None) -> dict[str, Section]:
    """Those that apply, in order. One of several classes has no error on `unseen` rows."""
    recommended, short = marked_rows(member)
    held_out = member.held_out_ if unseen else None
    sections = {
        "recommended": Section(
            "The recommended model", [*_recommended(member, held_out, is_alone=bool(unseen))]
        ),
        "short": Section(
            "The best short formula", [*_short(member, held_out)] if short != recommended else []
        ),
        "held_out": unseen,
        "front": Section("The front of models", [*_front(member)]),
        "noise": Section("What the stated noise cost and gained", [*_tradeoff(member)]),
    }
    return {name: section for name, section in sections.items() if section and section.blocks}


def _chain(fit: TargetFit) -> Iterator[Block]:
    models = recommended_models(fit)
    yield Listing(assignments(models.formula()))
    yield Prose(
        "The first formula gives the log-odds of its class against all the others, and each later "
        "one those of its class against the classes that remain. The probabilities are:"
    )
    yield _probabilities(models.networks)
    yield from _uselessness(fit.estimator.held_out_, has_classes=True)


def _probabilities(networks: Sequence[GMDHNetwork]) -> Listing:
    spell = printed_forms(networks)[0].notation.spell
    pairs = printed_probabilities(networks).items()
    return Listing([f"P({quoted(name)}) = {spell(chance)}" for name, chance in pairs])


def _uselessness(held_out: Any, has_classes: bool) -> Iterator[Block]:
    if held_out and not (held_out.beats_the_shares if has_classes else held_out.beats_the_mean):
        plain = "the classes' shares" if has_classes else "the mean"
        yield Prose(f"Don't use this model: on unseen rows it is no better than {plain}.", True)


def _recommended(member: Any, held_out: Any, is_alone: bool) -> Iterator[Block]:
    row, _ = marked_rows(member)
    network = member.networks_[row]
    if is_alone:
        yield Equations(network)
    if is_alone and network.columns.classes:
        yield Prose(f"This gives {meaning(network, quoted)}. The probability is:")
        yield _probabilities([network])
    yield from _facts(network, row, unseen_figure(held_out, "recommended", network))
    yield from _uselessness(held_out, bool(network.columns.classes))
    if shape := describe_shape(network.columns):
        yield Prose(shape)
    yield from (Prose(sentence, is_caution=True) for sentence in member.contradictions_)
    yield Prose(member.reason_)
    if "relative_error" in member.front_:
        cause = "which fits this table better" if member.loss == "auto" else "as asked"
        yield Prose(
            f"Errors were treated as relative, {cause}: 10% off a small value counts as much as "
            "10% off a large one. --loss squared counts them in the target's units."
        )


def _short(member: Any, held_out: Any) -> Iterator[Block]:
    _, row = marked_rows(member)
    network = member.networks_[row]
    yield Equations(network)
    yield from _facts(network, row, unseen_figure(held_out, "short", network))
    yield Prose("No other formula of one line is clearly better. --pick short selects it.")
    if held_out:
        errors = held_out.metrics[loss_of(network.columns).column]
        if errors["short"] < errors["recommended"]:
            yield Prose("On unseen rows it did better than the recommended model.", is_caution=True)


def _facts(network: GMDHNetwork, row: int, error: str) -> Iterator[Block]:
    size = counted(network.n_symbols, "symbol")
    yield Prose(f"Model {row} is a {_kind(network)}, in {size}. {error}".rstrip())
    yield from validity(network)


def _front(member: Any) -> Iterator[Block]:
    front, (recommended, _) = member.front_, marked_rows(member)
    is_relative, loss = "relative_error" in front, loss_of(member.network_.columns)
    rows = [
        [
            f"{row}{' *' * model['recommended']}",
            number(model[loss.column]),
            *([f"{100 * model['relative_error']:.3g}%"] if is_relative else []),
            str(model["symbols"]),
            " ".join([*["short"] * model["short"], *model["point"]]),
            network.structure if network.is_short else _kind(network),
        ]
        for row, (model, network) in enumerate(
            zip(front.to_dict("records"), member.networks_, strict=True)
        )
    ]
    headings = ["Model", f"Search {error_heading(member.network_)}", *["Relative"] * is_relative]
    headings += ["Symbols", "Pick", "Formula"]
    yield Grid("front", headings, rows, (0, len(headings) - 2, len(headings) - 1), recommended)
    noise = ", with the stated noise on the inputs" * member.noisy_inputs
    tables = ", a table's constants among them" * bool(member.network_.columns.levels)
    yield Prose(
        f"* is the recommended model. These errors are cross-validated{noise}. They guided the "
        "search, so they are optimistic: use them to compare models, not as test errors. Symbols "
        f"are the uses of inputs and the numbers{tables}. On the rows as measured, A has the least "
        "error on check rows and B on training rows. C balances the two, and D their means and "
        "variances."
    )


def _tradeoff(member: Any) -> Iterator[Block]:
    if member.tradeoff_ is None:
        return
    columns = member.network_.columns
    if not columns.classes and member.overstated_noise_:
        yield Prose(member.overstated_noise_, is_caution=True)
    ignored, stated = member.tradeoff_.to_numpy()
    rows = [
        ["Noise ignored", *map(number, ignored)],
        ["Noise stated", *map(number, stated)],
        ["Stating the noise", *map(_change, stated - ignored)],
    ]
    error = loss_of(columns).title
    headings = f"Search {error} (optimistic)", "Rows as measured", "Rows with noisy inputs"
    yield Grid("tradeoff", headings, rows, chosen=2)
    yield Prose(
        "Noise ignored is the model that would be chosen for the rows as measured, and noise "
        "stated is the recommended one. These errors compare the two, but are not test errors."
    )


def _change(gap: float) -> str:
    return f"{'costs' if gap > 0 else 'gains'} {number(abs(gap))}" if gap else "changes nothing"


def _kind(network: GMDHNetwork) -> str:
    if network.layout:
        return f"network of {counted(network.n_neurons, 'neuron')}"
    n_inputs = len(network.used_inputs)
    return f"formula of {counted(n_inputs, 'input')}" if n_inputs else "constant"
