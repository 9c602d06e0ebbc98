import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pymoo_gmdh.network import structure
from pymoo_gmdh.network.batch import count_neurons, links_of, network_keys

NAMES = tuple("vwxyz")
genomes = st.integers(1, 4).flatmap(
    lambda layers: st.lists(st.integers(0, 4), min_size=2**layers, max_size=2**layers)
)


def neurons_in(tree):
    return set() if isinstance(tree, int) else {tree} | neurons_in(tree[0]) | neurons_in(tree[1])


def test_the_papers_point_d_has_five_neurons():
    tree = structure.parse("abeecddd", NAMES)
    assert tree == (((0, 1), 4), ((2, 3), 3))
    assert structure.to_text(tree, NAMES) == "abeecddd"
    assert len(links_of(tree)) == 5


@pytest.mark.parametrize("same", ["ddcdeeba", "aabbeeeeccdddddd", "(((v,w),z),(y,(2,d)))"])
def test_other_spellings_are_the_same_network(same):
    assert structure.parse(same, NAMES) == structure.parse("abeecddd", NAMES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bbaebcacbcaeece", "15 letters.*misprint"),
        ("", "0 letters"),
        ("abcf", "'f'.*a to e"),
        ("(v,w", "should close"),
        ("(v,w,x)", "should close"),
        ("(v,w))", "after its last bracket"),
        ("(v,depth)", "'depth'"),
        ("(v,5)", "0 to 4"),
        ("(" * 2000, "deeper than 12"),
    ],
)
def test_bad_structures_are_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        structure.parse(text, NAMES)


@given(genomes)
def test_letters_and_links_round_trip(genome):
    tree = structure.from_genome(genome)
    assert structure.parse(structure.to_text(tree, NAMES), NAMES) == tree
    assert structure.from_links(structure.inputs_of(tree), links_of(tree).tolist()) == tree


@given(genomes, st.lists(st.text(max_size=6), min_size=5, max_size=5, unique=True))
def test_the_nested_form_round_trips_with_any_names(genome, names):
    names = (*names, *(f"a longer name {j}" for j in range(25)))
    tree = structure.from_genome(genome)
    assert structure.parse(structure.to_text(tree, names), names) == tree


@given(st.text(alphabet='(),"ab1\\ ', max_size=12))
def test_any_text_gives_a_tree_or_a_value_error(text):
    try:
        tree = structure.parse(text, NAMES)
    except ValueError as error:
        message = str(error)
    else:
        message = "structure"
        assert set(structure.inputs_of(tree)) <= {0, 1}
    assert "structure" in message


def test_keys_and_sizes_agree_with_canonical_trees():
    batch = np.random.default_rng(0).integers(0, 3, (3000, 8))
    trees = [structure.from_genome(genome) for genome in batch]
    keys = network_keys(batch).tolist()
    assert len(set(trees)) == len(set(keys)) == len(set(zip(trees, keys, strict=True)))
    assert count_neurons(batch).tolist() == [max(len(neurons_in(tree)), 1) for tree in trees]
