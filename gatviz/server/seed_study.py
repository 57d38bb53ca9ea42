"""A model and its twins, trained on several seeds. Only scores and some α are kept, in memory."""

import threading
from collections.abc import Callable

from gatviz.analysis.seeds import SeedResult
from gatviz.core.errors import GatvizError
from gatviz.core.recipe import RANGES, Recipe
from gatviz.core.spec import ATTENTION_KINDS
from gatviz.server.jobs import Ticket

SEEDS = 5

Submit = Callable[[Recipe], Ticket]  # of a job that returns a SeedResult


def recipes_around(recipe: Recipe) -> tuple[Recipe, ...]:
    """Every kind on the five seeds that include the recipe's own: 0 to 4, 5 to 9 and so on.

    A model, its twins and its neighbouring seeds thus have one study between them.
    """
    _, last_allowed = RANGES["seed"]
    first = min(recipe.seed - recipe.seed % SEEDS, int(last_allowed) + 1 - SEEDS)
    return tuple(
        recipe.changed(attention=kind, seed=seed)
        for seed in range(first, first + SEEDS)
        for kind in ATTENTION_KINDS
    )


class SeedStudy:
    """It has one job in the queue at a time, so it never takes more than one worker."""

    def __init__(self, recipes: tuple[Recipe, ...]) -> None:
        self.recipes = recipes
        # Each is replaced whole, never changed, so that pages can read it at any moment.
        self.results: dict[Recipe, SeedResult] = {}
        self.failures: dict[Recipe, str] = {}  # why each has no result
        self.ticket: Ticket | None = None
        self.refusal: str | None = None  # why the queue would not take the next job
        self.wants_stop = False
        self.idle = threading.Event()
        self.idle.set()
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return not self.idle.is_set()

    @property
    def ended(self) -> int:
        return len(self.results) + len(self.failures)

    @property
    def is_complete(self) -> bool:
        return self.ended == len(self.recipes)

    def of_kind(self, kind: str) -> dict[int, SeedResult]:
        """The results so far, by seed."""
        results = self.results.items()
        return {recipe.seed: result for recipe, result in results if recipe.attention == kind}

    def start(self, submit: Submit) -> None:
        """Train whatever has no result yet, whether or not anyone is watching."""
        with self._lock:
            if self.is_running:
                return
            self.idle.clear()
            self.wants_stop = False
            self.refusal = None
            self.failures = {}
        threading.Thread(target=self._run, args=(submit,), daemon=True, name="gatviz-seeds").start()

    def stop(self) -> None:
        with self._lock:
            self.wants_stop = True
            if self.ticket:
                self.ticket.stop()

    def _run(self, submit: Submit) -> None:
        try:
            for recipe in self.recipes:
                if recipe not in self.results and not self._train(recipe, submit):
                    break
        except GatvizError as error:
            self.refusal = error.message
        finally:
            self.ticket = None  # whose job holds the graph
            self.idle.set()

    def _train(self, recipe: Recipe, submit: Submit) -> bool:
        """Returns whether to go on."""
        with self._lock:
            if self.wants_stop:
                return False
            ticket = submit(recipe)
            self.ticket = ticket
        try:
            result = ticket.result()
        except GatvizError as error:
            self.failures = self.failures | {recipe: error.message}
            return True
        if isinstance(result, SeedResult):
            self.results = self.results | {recipe: result}
        else:  # it was stopped, or gave way to others; half a training would be an unfair score
            return False
        return True
