"""Messages in files. They keep their parts, so that they can be read later in any language."""

from typing import Any

import numpy as np

from gatviz.messages import Message


def to_json(value: Any) -> Any:
    if isinstance(value, Message):
        return {"template": value.template, "arguments": to_json(value.arguments)}
    if isinstance(value, dict):
        return {key: to_json(each) for key, each in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    return value


def from_json(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if value.keys() == {"template", "arguments"}:
        return Message(value["template"], **from_json(value["arguments"]))
    return {key: from_json(each) for key, each in value.items()}
