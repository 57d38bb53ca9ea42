"""What each lesson tells the class is true, whatever the seed."""

from functools import cache

import numpy as np
import pytest

from gatviz.analysis.measures import self_share
from gatviz.datasets.catalogue import CATALOGUE
from gatviz.lessons import experiments, five_nodes
from gatviz.model.training.loop import fit
from tests.support import close, dense_of

seeds = pytest.mark.parametrize("seed", range(3))


@cache
def trained(setup):
    return fit(CATALOGUE[setup.graph].load(**dict(setup.dials)), setup.recipe)


def test_1_a_plain_average_gets_only_c_wrong_until_it_counts_itself_more():
    plain = five_nodes.averaging(1)
    assert plain.wrong == ["C"]
    close(plain.averages[2], [(3 + 2 + 0 + 1) / 4, (2 + 2) / 4])
    assert five_nodes.tipping_weight() == 2
    assert (five_nodes.averaging(1.9).wrong, five_nodes.averaging(2.1).wrong) == (["C"], [])
    assert (five_nodes.averaging(2).wrong, five_nodes.averaging(2).tied) == ([], ["C"])


@seeds
def test_2_with_a_at_zero_every_sender_gets_the_same_share(seed):
    rng = np.random.default_rng(seed)
    run = five_nodes.paper_run(rng.normal(size=10), rng.normal(size=4), [0, 0, 0, 0])
    close(dense_of(run.attention().layers[0])[0, 2], [0.25, 0.25, 0.25, 0.25, 0])


@seeds
def test_3_rows_sum_to_one_and_alpha_has_a_direction(seed):
    a = np.random.default_rng(seed).normal(size=4) if seed else five_nodes.A
    run = five_nodes.paper_run(a=a)
    matrices = five_nodes.matrices(run)
    alpha = matrices["softmax"]
    close(alpha, dense_of(run.attention().layers[0])[0])
    close(alpha.sum(axis=1), 1)
    assert np.isfinite(matrices["mask"]).sum() == 5 + 2 * 5
    assert abs(alpha[2, 3] - alpha[3, 2]) > 0.01


@seeds
def test_4_attention_starts_as_a_plain_average_and_is_learned(seed):
    run = trained(experiments.two_clues(seed))
    assert experiments.unevenness(run, 0) < 0.05
    assert experiments.unevenness(run) > 0.5
    assert all(role.share > 0.8 for role in experiments.roles(run))


@seeds
@pytest.mark.parametrize("merge", ["concat", "mean"])
def test_5_heads_divide_the_work_and_each_is_needed(seed, merge):
    run = trained(experiments.two_clues(seed, merge))
    if merge == "concat" or seed == 0:  # averaged heads, which the lesson shows at seed 0, may mix
        roles = sorted(role.name for role in experiments.roles(run))
        assert roles == ["colour witness", "shape witness"]
    for head in (0, 1):
        assert experiments.accuracy_without(run, head) < run.test_accuracy - 0.2


def test_6_attention_helps_when_links_mislead_and_features_are_clear():
    def accuracies(kind, crossing, noise):
        setups = [experiments.communities(kind, crossing, noise, s) for s in experiments.SEEDS]
        return np.array([trained(setup).test_accuracy for setup in setups])

    def gains(crossing, noise):
        return accuracies("gat", crossing, noise) - accuracies("uniform", crossing, noise)

    misleading = gains(0.65, 0.1)
    assert (misleading > 0.25).all()
    assert (np.abs(gains(0.1, 0.1)) < 0.05).all()
    assert (gains(0.65, 2) < misleading - 0.1).all()


@seeds
@pytest.mark.parametrize("keys", [6, 7, 8])
def test_7_only_gatv2_sends_each_query_to_its_own_entry(seed, keys):
    gat, gatv2 = (trained(experiments.lookup(kind, keys, seed)) for kind in ("gat", "gatv2"))
    assert gatv2.test_accuracy >= 0.95
    assert gat.test_accuracy <= gatv2.test_accuracy - 0.3
    alpha = experiments.lookup_table(gat).alpha
    close(alpha.sum(axis=1), 1)
    first_querys_ranking = alpha[0, :-1].argsort()
    assert (np.diff(alpha[:, first_querys_ranking]) > -1e-6).all()  # which every query shares
    assert experiments.lookup_table(gatv2).alpha.argmax(axis=1).tolist() == list(range(keys))


@seeds
@pytest.mark.parametrize(("layers", "reach"), [(1, 4), (2, 10), (3, 33)])
def test_8_the_top_edge_is_not_always_the_one_that_matters(seed, layers, reach):
    run = trained(experiments.karate(layers, seed))
    assert experiments.nodes_within(run, 24, layers) == reach
    assert 0 < experiments.top_edge_disagreements(run) < run.graph.num_nodes


@seeds
def test_6_heads_favour_a_community_by_an_amount_that_tells_the_receiver(seed):
    run = trained(experiments.communities("gat", *experiments.OPENING, seed))
    _, shares, by_receiver = experiments.favourites(run)
    own, plain, _ = self_share(run.attention().layers[0])
    assert (shares > 0.5).all()
    assert (own < plain + 0.07).all()
    assert np.ptp(by_receiver, axis=1).mean() > 0.25


def test_9_the_heads_find_the_acid_and_only_removing_it_changes_the_prediction(molecules_run):
    whole, no_ester, no_acid = (
        experiments.aspirin(molecules_run, each) for each in experiments.ASPIRIN
    )
    assert whole.graph.ids[experiments.ACID_ATOMS] == ("C11", "O12", "O13")
    assert (whole.readout.alpha[experiments.ACID_ATOMS].sum(axis=0) > 0.5).all()
    assert min(whole.outputs[0, 0], no_ester.outputs[0, 0], no_acid.outputs[0, 1]) > 0.9
