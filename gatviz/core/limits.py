"""The largest input that gatviz accepts. docs/graphs.md states the same figures."""

from gatviz.core.errors import GatvizError
from gatviz.messages import Message

LIMITS = {
    "bytes": 500_000_000,
    "unpacked bytes": 2_000_000_000,
    "bytes of DOT": 1_000_000,
    "nodes": 1_000_000,
    "edges": 10_000_000,
    "graphs": 100_000,
    "atoms in a molecule": 500,
    "nodes in a dense matrix": 5_000,
    "features": 100_000,
    "feature values": 200_000_000,
    "spreadsheet cells": 30_000_000,
    "classes": 1_000,
    "levels of nesting": 100,
}


def check_limit(what: str, count: int, subject: str) -> None:
    if count > LIMITS[what]:
        raise GatvizError(
            "{file} has {count:,} {what}; the limit is {limit:,}.",
            file=subject,
            count=count,
            what=Message(what),
            limit=LIMITS[what],
        )
