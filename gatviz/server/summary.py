"""What came of a training, an import or a capture: a few facts, and their words."""

from dataclasses import dataclass
from enum import StrEnum, auto

from gatviz.core.caching import cached_per_object
from gatviz.core.spec import ATTENTION_KINDS, ModelSpec
from gatviz.messages import Message, listed
from gatviz.model.saved import Saved
from gatviz.model.training.run import Run
from gatviz.model.training.stopping import was_stopped


class State(StrEnum):
    """The store's index has these names, in lower case, so they must not change."""

    IN_TRAINING = auto()
    FINISHED = auto()
    STOPPED = auto()
    UNTRAINED = auto()
    IMPORTED = auto()
    CAPTURED = auto()
    TRAINED_ELSEWHERE = auto()  # its weights are from another graph


_STATE_WORDS = {
    State.IN_TRAINING: Message("in training"),
    State.FINISHED: Message("finished"),
    State.UNTRAINED: Message("untrained"),
    State.IMPORTED: Message("imported"),
    State.CAPTURED: Message("captured"),
}


@dataclass(frozen=True)
class Architecture:
    kinds: list[str]  # the distinct keys of ATTENTION_KINDS among its layers
    heads: list[int]  # of each layer

    @classmethod
    def of(cls, spec: ModelSpec) -> "Architecture":
        kinds = dict.fromkeys(layer.attention for layer in spec.layers)
        return cls(list(kinds), [int(layer.heads) for layer in spec.layers])

    def describe(self) -> str:
        kinds = Message("/".join(ATTENTION_KINDS[kind] for kind in self.kinds))
        if self.heads == [1]:
            return listed([kinds, Message("1 head")])
        heads = " + ".join(map(str, self.heads))
        return listed([kinds, Message("{heads} heads", heads=heads)])


@dataclass(frozen=True)
class Summary:
    state: State
    stopped_at: int | None = None  # the epoch, if the state is STOPPED
    architecture: Architecture | None = None  # of a model that has weights
    seed: int | None = None  # of a model that gatviz trained
    score: str = ""  # a Message, since each task has its own things to say of a score
    captured_from: str = ""  # the name of the model's class
    trained_on: str = ""  # the name of that graph, if the state is TRAINED_ELSEWHERE

    @property
    def has_recipe(self) -> bool:
        return self.state not in (State.IMPORTED, State.CAPTURED, State.TRAINED_ELSEWHERE)

    def say_state(self) -> str:
        if self.state is State.STOPPED:
            return Message("stopped at epoch {epoch:,}", epoch=self.stopped_at)
        if self.state is State.TRAINED_ELSEWHERE:
            return Message("trained on {graph}", graph=self.trained_on)
        return _STATE_WORDS[self.state]

    def describe(self) -> str:
        """As in "GAT, 8 + 1 heads, seed 0 (stopped at epoch 40)"."""
        if self.state is State.CAPTURED:
            return self.captured_from or Message("captured attention")
        if self.architecture is None:
            return self.say_state()
        if not self.has_recipe:
            return listed([self.architecture.describe(), self.say_state()])
        about = listed([self.architecture.describe(), Message("seed {seed}", seed=self.seed)])
        if self.state is State.FINISHED:
            return about
        return Message("{about} ({state})", about=about, state=self.say_state())


@cached_per_object()
def summarise(saved: Saved) -> Summary:
    run = saved.run
    if run is None:
        return Summary(State.CAPTURED, captured_from=saved.attention().about)
    state = _state_of(run)
    return Summary(
        state,
        stopped_at=run.epochs if state is State.STOPPED else None,
        architecture=Architecture.of(run.spec),
        seed=int(run.recipe.seed) if run.recipe else None,
        score=run.describe_score(),
        trained_on=run.trained_on.name if run.trained_on else "",
    )


def _state_of(run: Run) -> State:
    if run.trained_on:
        return State.TRAINED_ELSEWHERE
    if run.recipe is None:
        return State.IMPORTED
    if not run.epochs:
        return State.UNTRAINED
    if was_stopped(run):
        return State.STOPPED
    return State.FINISHED
