import tomllib

from gatviz.ui import serving
from tests.support import ROOT


def flattened(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def test_both_ways_of_starting_use_the_same_settings():
    config = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))
    assert dict(flattened(config)) == serving.OPTIONS
