import numpy as np
import pytest
from pymoo.optimize import minimize

from pymoo_gmdh import ClassicGMDHEDA
from pymoo_gmdh.eda import BuildingBlock, ClassicTermination
from pymoo_gmdh.problems import BinaryProblem, OneMax, TrapInverseTrap


class Weighted(BinaryProblem):
    def __init__(self, weights):
        super().__init__(len(weights))
        self.weights = np.array(weights, dtype=float)

    def objectives(self, bits):
        return np.where(bits, self.weights, 0).sum(axis=1)


def asked_after(rules_by_generation, memory):
    """The last batch of a run whose networks gave these rules."""
    algorithm = ClassicGMDHEDA(4000, memory=memory).setup(Weighted(np.zeros(4)), seed=1)
    algorithm.next()
    for rules in rules_by_generation:
        algorithm._extract = lambda selected, rules=rules: ([], rules)
        batch = algorithm.ask()
    return batch.get("X")


def test_blocks_are_inserted_by_belief_and_the_higher_belief_wins():
    rules = [BuildingBlock((0, 1), (False, True), 0.9), BuildingBlock((0, 2), (True, True), 0.7)]
    x0 = 0.1 * (0.7 + 0.3 / 2)
    np.testing.assert_allclose(
        asked_after([rules], 0).mean(axis=0), [x0, 0.95, 0.85, 0.5], atol=0.03
    )


@pytest.mark.parametrize("memory", [0, 0.8])
def test_memory_carries_a_rule_into_later_generations(memory):
    X = asked_after([[BuildingBlock((0,), (True,), 0.75)], []], memory)
    assert X[:, 0].mean() == pytest.approx(0.5 + memory * 0.75 / 2, abs=0.03)


def test_the_network_finds_the_effective_bits_and_their_good_values():
    weights = np.zeros(30)
    weights[[4, 17]] = 1, -1
    algorithm = minimize(Weighted(weights), ClassicGMDHEDA(200), ("n_gen", 2), seed=1).algorithm
    assert algorithm.effective_bits == [4, 17]
    best = algorithm.building_blocks[0]
    assert best.belief == 1
    assert set(zip(best.bits, best.values, strict=True)) <= {(4, False), (17, True)}


def test_each_generation_replaces_the_worse_half():
    res = minimize(OneMax(40), ClassicGMDHEDA(), ("n_gen", 2), seed=1, save_history=True)
    first, second = res.history
    expected = np.r_[np.sort(first.pop.get("f"))[:50], second.off.get("f")]
    assert second.evaluator.n_eval == 150
    assert sorted(second.pop.get("f")) == sorted(expected)


def test_stops_after_so_many_generations_or_so_many_without_progress():
    def generations(**rules):
        res = minimize(Weighted(np.zeros(9)), ClassicGMDHEDA(), ClassicTermination(**rules), seed=1)
        return res.algorithm.n_gen - 1

    assert generations(n_gen=4) == 4
    assert generations(patience=6) == 7


def test_stops_within_five_percent_of_the_first_gap_to_a_known_optimum():
    problem = Weighted(-(1.5 ** np.arange(30)))
    optimum = problem.weights.sum()
    termination = ClassicTermination(optimum=optimum)
    res = minimize(problem, ClassicGMDHEDA(), termination, seed=1, save_history=True)
    gaps = np.array([each.opt[0].f - optimum for each in res.history])
    assert 0 < gaps[-1] <= 0.05 * gaps[0] < gaps[-2]


def test_failed_evaluations_rank_last_and_three_bits_end_at_the_optimum():
    assert minimize(Weighted([np.nan, -1, -1]), ClassicGMDHEDA(), seed=1).F[0] == -2


def test_several_objectives_are_refused():
    with pytest.raises(ValueError, match="use GMDHEDA"):
        minimize(TrapInverseTrap(), ClassicGMDHEDA())
