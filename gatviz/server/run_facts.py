"""What the store's index says of a run, so that a list needs none of the files."""

import hashlib
import secrets
from dataclasses import asdict
from typing import Any

from gatviz.core.attention import Attention
from gatviz.core.caching import cached_per_object
from gatviz.core.graph import Graph
from gatviz.core.recipe import Recipe
from gatviz.datasets.catalogue import CATALOGUE, default_recipe, differences
from gatviz.datasets.setups import Setup
from gatviz.messages import Message, listed
from gatviz.model.saved import Saved
from gatviz.model.training.loop import was_stopped
from gatviz.model.training.run import Run

Facts = dict[str, Any]
Plan = Setup | tuple[Graph, Recipe]  # what to train
LAYOUT = 2  # of the facts; the first had no number
MAX_NAME_LETTERS = 60


def changed_settings(values: dict[str, Any]) -> str:
    def shown(name: str, value: Any) -> str:
        if isinstance(value, bool):
            value = "yes" if value else "no"
        if isinstance(value, str):
            value = Message(value)
        setting = Message(name.removeprefix("graph.").replace("_", " "))
        if name == "graph.seed":
            setting = Message("graph seed")
        return Message("{setting} {value}", setting=setting, value=value)

    return listed(shown(*setting) for setting in values.items())


def options_of(graph: Graph) -> dict[str, Any]:
    """Those of a catalogue graph's options that differ from today's defaults."""
    entry = CATALOGUE.get(graph.catalogue_name or "")
    return differences(dict(graph.options), entry.default_options) if entry else {}


def _changes(graph: Graph, recipe: Recipe | None) -> str:
    changes = differences(asdict(recipe), asdict(default_recipe(graph))) if recipe else {}
    options = {f"graph.{name}": value for name, value in options_of(graph).items()}
    return changed_settings(changes | options)


@cached_per_object()
def describe(saved: Saved) -> Facts:
    facts: Facts = {"process": None}
    if isinstance(saved, Attention):
        about = saved.about or Message("captured attention")
        return facts | {"about": about, "state": Message("captured")}
    score = saved.describe_score()
    if saved.recipe is None:
        state = Message("imported")
        about = listed([saved.spec.describe(), state])
        return facts | {"about": about, "state": state, "score": score}
    seed = int(saved.recipe.seed)
    about = listed([saved.spec.describe(), Message("seed {seed}", seed=seed)])
    if shortfall := _shortfall(saved):
        about = Message("{about} ({state})", about=about, state=shortfall)
    state = shortfall or Message("finished")
    return facts | {"seed": seed, "about": about, "state": state, "score": score}


def _shortfall(run: Run) -> Message | None:
    if not run.epochs:
        return Message("untrained")
    if was_stopped(run):
        return Message("stopped at epoch {epoch:,}", epoch=run.epochs)
    return None


def _of_any_run(graph_key: str, name: str) -> Facts:
    # Others have a run of this number too, so its key carries a mark.
    mark = secrets.token_hex(4)
    return {"layout": LAYOUT, "mark": mark, "graph": graph_key, "name": name[:MAX_NAME_LETTERS]}


def of_opened(saved: Saved, graph_key: str) -> Facts:
    changes = _changes(saved.graph, getattr(saved, "recipe", None))
    return _of_any_run(graph_key, saved.name) | describe(saved) | {"changes": changes}


def of_planned(plan: Plan, graph_key: str, name: str) -> Facts:
    """With all that is needed to train it again, should a restart cut it off."""
    facts = _of_any_run(graph_key, name) | {"state": Message("in training"), "plan": plan_key(plan)}
    if isinstance(plan, Setup):
        return facts | {"link": plan.key, "changes": changed_settings(plan.changes)}
    graph, recipe = plan
    settings = {"recipe": asdict(recipe), "options": options_of(graph)}
    return facts | settings | {"link": None, "changes": _changes(graph, recipe)}


def plan_key(plan: Plan) -> str:
    """Equal for plans that give the same run."""
    if isinstance(plan, Setup):
        return plan.key
    graph, recipe = plan
    return hashlib.sha256(repr((graph.fingerprint, recipe)).encode()).hexdigest()[:32]


def has_outdated_link(facts: Facts) -> bool:
    """Whether the settings in a first-layout run's link would train another model today.

    Molecules have other features and splits since, and a uniform model now sees edge features.
    """
    link = facts.get("link")
    if not link or "layout" in facts:
        return False
    return CATALOGUE[facts["graph"]].predicts_graphs or "edge_features:True" in link
