"""The errors that a user can cause."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class GatvizError(Exception):
    """A mistake in the input. The message is one line and says what to do about it."""


class DatasetMissingError(GatvizError):
    """A dataset is not on this computer and could not be downloaded."""


def require_choice(what: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        listed = ", ".join(str(choice) for choice in choices)
        raise GatvizError(f"Unknown {what} {value!r}. Choose from: {listed}.")


def require_range(what: str, value: object, low: float, high: float) -> None:
    """Refuse a value outside low..high, or a fraction where both bounds are whole."""
    whole = isinstance(low, int) and isinstance(high, int)
    is_number = hasattr(value, "__index__" if whole else "__float__")
    if not is_number or not low <= value <= high:  # type: ignore[operator]
        kind = "a whole number" if whole else "a number"
        raise GatvizError(f"{what} must be {kind} from {low:,} to {high:,}, not {value!r}.")


@contextmanager
def blaming(subject: str) -> Iterator[None]:
    """Report whatever a parser raises on a user's file as one line that starts with `subject`.

    Parsers raise an open-ended set of exception types on damaged input.
    """
    try:
        yield
    except GatvizError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200]
        if isinstance(error, KeyError):
            cause = f"{cause} is missing"
        if isinstance(error, RecursionError):
            cause = "it is nested too deeply"
        raise GatvizError(f"{subject}: {cause.rstrip('.') or type(error).__name__}.") from error
