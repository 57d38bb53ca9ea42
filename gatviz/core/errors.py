"""The errors that a user can cause."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from gatviz.messages import Message
from gatviz.messages.quoting import some


class GatvizError(Exception):
    """A mistake in the input. The message is one line, and says what to do about it.

    >>> gatviz.load_graph("karat")
    Traceback (most recent call last):
    gatviz.core.errors.GatvizError: karat is neither a file nor ... Did you mean karate?
    """

    def __init__(self, *args: Any, **arguments: Any) -> None:
        is_words = len(args) == 1 and isinstance(args[0], str)
        super().__init__(*([as_message(args[0], **arguments)] if is_words else args))

    @property
    def message(self) -> str:
        """To keep. `str(error)` is in the language of the moment."""
        return self.args[0]


class DatasetMissingError(GatvizError):
    """A dataset is not on this computer and could not be downloaded."""


class TargetNeededError(GatvizError):
    """Several columns are equally good targets. The app offers them; a program must name one."""

    def __init__(self, file: str, columns: list[str]) -> None:
        super().__init__(
            "Choose a Target (`label`): in {file}, these columns are equally good: {items}.",
            file=file,
            items=some(columns, 12),
        )
        self.file = file
        self.columns = columns

    def __reduce__(self) -> tuple[type, tuple[str, list[str]]]:
        return type(self), (self.file, self.columns)


class AssumptionNeededError(GatvizError):
    """Nothing tells how a checkpoint's model worked in one respect, so its owner must."""

    assumption = ""


def as_message(words: str, /, **arguments: Any) -> Message:
    return words if isinstance(words, Message) else Message(words, **arguments)


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        facts = {"what": as_message(what), "value": value, "choices": ", ".join(map(str, choices))}
        raise GatvizError("Unknown {what} {value!r}. Choose from: {choices}.", **facts)


def require_range(what: str, value: object, low: float, high: float) -> None:
    """Refuse a value outside low..high, or a fraction where both bounds are whole."""
    whole = isinstance(low, int) and isinstance(high, int)
    is_number = hasattr(value, "__index__" if whole else "__float__")
    if not is_number or not low <= value <= high:  # type: ignore[operator]
        kind = Message("a whole number") if whole else Message("a number")
        facts = {"what": as_message(what), "kind": kind, "low": low, "high": high, "value": value}
        raise GatvizError("{what} must be {kind} from {low:,} to {high:,}, not {value!r}.", **facts)


@contextmanager
def errors_about(subject: str, /, **arguments: Any) -> Iterator[None]:
    """Report whatever a parser raises on a user's file as one line that starts with `subject`.

    Parsers raise an open-ended set of exception types on damaged input.
    """
    try:
        yield
    except GatvizError:
        raise
    except Exception as error:
        said = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        cause = said.rstrip(".") or type(error).__name__
        if error.args and isinstance(error.args[0], Message):
            cause = error.args[0]
        if isinstance(error, KeyError):
            cause = Message("{key} is missing", key=cause)
        if isinstance(error, RecursionError):
            cause = Message("it is nested too deeply")
        subject = as_message(subject, **arguments)
        raise GatvizError("{subject}: {cause}.", subject=subject, cause=cause) from error
