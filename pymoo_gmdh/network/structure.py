"""Network structures as trees, as text and as genomes.

A tree is an input's column number or a pair of trees, and each pair is a neuron. Trees made here
are canonical: two of them are equal exactly when they describe the same network.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase

type Tree = int | tuple[Tree, Tree]

MAX_LAYERS = 12  # a structure's text doubles with each layer
CACHED = 4096  # sub-trees remembered; a search meets the same ones again and again

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\S(?:(?<![(),])[^(),]*)?')


@lru_cache(CACHED)
def depth(tree: Tree) -> int:
    """The number of pairs on the longest path from an input to the output."""
    return 0 if isinstance(tree, int) else 1 + max(map(depth, tree))


@lru_cache(CACHED)
def to_genome(tree: Tree, layers: int) -> tuple[int, ...]:
    """The tree as 2**layers column numbers; a value that skips a layer is repeated."""
    if isinstance(tree, int):
        return (tree,) * 2**layers
    return to_genome(tree[0], layers - 1) + to_genome(tree[1], layers - 1)


@lru_cache(CACHED)
def join(left: Tree, right: Tree) -> Tree:
    """The neuron on two trees, deeper one first. Equal trees need no neuron."""
    if left == right:
        return left
    first, second = sorted((left, right), key=lambda t: (-depth(t), to_genome(t, depth(t))))
    return first, second


def from_genome(genes: Iterable[int]) -> Tree:
    """Pair neighbours, layer by layer. An odd one out skips the layer."""
    layer: list[Tree] = [int(gene) for gene in genes]
    while len(layer) > 1:
        layer = [join(layer[i], layer[min(i + 1, len(layer) - 1)]) for i in range(0, len(layer), 2)]
    return layer[0]


def inputs_of(tree: Tree) -> list[int]:
    """The columns that a tree reads, in order."""
    return sorted(set(to_genome(tree, depth(tree))))


def from_links(columns: Iterable[int], links: Iterable[Sequence[int]]) -> Tree:
    """The tree of neurons given as pairs of sources: the columns, then the neurons so far."""
    nodes: list[Tree] = list(columns)
    for left, right in links:
        nodes.append(join(nodes[left], nodes[right]))
    return nodes[-1]


def to_text(tree: Tree, names: Sequence[str]) -> str:
    """Letters such as `abeecddd`, or past 26 inputs the nested form with column names."""
    if len(names) <= len(ascii_lowercase):
        return "".join(ascii_lowercase[gene] for gene in to_genome(tree, max(depth(tree), 1)))

    def nested(node: Tree) -> str:
        if isinstance(node, tuple):
            return f"({nested(node[0])},{nested(node[1])})"
        name = names[node]
        return name if name.isidentifier() else _quoted(name)

    return nested(tree) if isinstance(tree, tuple) else f"({nested(tree)})"


def parse(text: str, names: Sequence[str]) -> Tree:
    """Read `abeecddd` (a is the first column), or `((N60,w),2)` (names, or numbers from 0)."""
    if not isinstance(text, str):
        raise TypeError(f"a structure is text such as 'abeecddd', not {type(text).__name__}")
    text = text.strip()
    if not text.startswith("("):
        return _parse_letters(text, len(names))
    tokens = (token.strip() for token in _TOKEN.findall(text))
    tree = _parse_nested(tokens, names, MAX_LAYERS)
    if extra := next(tokens, ""):
        raise ValueError(f"the structure has {extra!r} after its last bracket")
    return tree


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def _parse_letters(text: str, n_inputs: int) -> Tree:
    if len(text).bit_count() != 1 or len(text) > 2**MAX_LAYERS:
        raise ValueError(
            f"the structure {text[:40]!r} has {len(text)} letters, but needs a power of two "
            f"(2, 4, 8, 16, ... {2**MAX_LAYERS}): is it a misprint?"
        )
    letters = ascii_lowercase[:n_inputs]
    if strays := sorted(set(text) - set(letters)):
        raise ValueError(
            f"the structure has {strays[0]!r}, but the {n_inputs} inputs are a to {letters[-1]}"
        )
    return from_genome(map(letters.index, text))


def _parse_nested(tokens: Iterator[str], names: Sequence[str], layers_left: int) -> Tree:
    token = next(tokens, "")
    if token != "(":
        return _parse_column(token, names)
    if layers_left == 0:
        raise ValueError(f"the structure is deeper than {MAX_LAYERS} layers")
    tree = _parse_nested(tokens, names, layers_left - 1)
    if (token := next(tokens, "")) == ",":
        tree = join(tree, _parse_nested(tokens, names, layers_left - 1))
        token = next(tokens, "")
    if token != ")":
        raise ValueError(f"the structure has {token!r} where a ')' should close a pair")
    return tree


def _parse_column(token: str, names: Sequence[str]) -> int:
    for spellings in ([_quoted(name) for name in names], names):
        if token in spellings:
            return spellings.index(token)
    if token.isdecimal() and int(token) < len(names):
        return int(token)
    if len(token) == 1 and token in ascii_lowercase[: len(names)]:
        return ascii_lowercase.index(token)
    raise ValueError(
        f"the structure has {token!r} where it needs an input's name "
        f"or a number from 0 to {len(names) - 1}"
    )
