"""Values that the library has as data, in words for the screen."""

from gatviz.messages import Message, listed
from gatviz.server.plans import Settings


def changed_settings(changes: Settings) -> str:
    """As in "heads 2, bias no, decoys 8"."""
    return listed(
        Message("{setting} {value}", setting=_setting_name(name), value=setting_value(value))
        for name, value in changes.items()
    )


def _setting_name(name: str) -> Message:
    if name == "graph.seed":  # the model has a seed too
        return Message("graph seed")
    return Message(name.removeprefix("graph.").replace("_", " "))


def setting_value(value: object) -> str:
    if isinstance(value, bool):
        return Message("yes") if value else Message("no")
    if isinstance(value, str):
        return Message(value)
    return str(value)


def capitalised(words: str) -> str:
    """Unlike `str.capitalize`, it leaves "ROC AUC" as it is."""
    return words[:1].upper() + words[1:]
