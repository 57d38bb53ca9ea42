"""The words of a control, a chart or a card."""

from dataclasses import dataclass

from gatviz.messages import Message


@dataclass(frozen=True)
class Caption:
    title: Message
    about: Message  # its help, or how to read it
