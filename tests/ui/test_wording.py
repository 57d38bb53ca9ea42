from gatviz.datasets.catalogue import CATALOGUE
from gatviz.messages import speaking
from gatviz.ui.wording import changed_settings


def test_changed_settings_are_words_and_not_a_links_names():
    changes = {"edge_features": False, "seed": 1, "graph.seed": 2, "graph.split": "scaffold"}
    assert changed_settings(changes) == "edge features no, seed 1, graph seed 2, split scaffold"
    assert changed_settings({}) == ""


def test_every_option_of_the_catalogue_has_japanese():
    for entry in CATALOGUE.values():
        for name in entry.default_options:
            with speaking("ja"):
                assert name not in str(changed_settings({f"graph.{name}": 1}))
