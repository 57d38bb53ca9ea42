"""The viewer's logic, in Node."""

import json
import os
import re
import subprocess
from pathlib import Path

from gatviz.drawing.drawing_data import overview_pack
from gatviz.drawing.script import MODULES, asset, script
from gatviz.drawing.sizes import SIZES
from tests.support import ROOT, attention_from_rows

SOURCE = ROOT / "gatviz" / "drawing"


def test_the_unit_tests_pass(tmp_path):
    # Annabel listens to all three, and the others only to themselves.
    sharp = [[0.1, 0.2, 0.7], [0, 1, 0], [0, 0, 1]]
    flat = [[0.32, 0.34, 0.34], [0, 1, 0], [0, 0, 1]]
    attention = attention_from_rows(sharp, flat, node_names=["Annabel", "Bob", "Joanna"])
    pack = tmp_path / "pack.json"
    pack.write_text(json.dumps(overview_pack(attention)))

    files = sorted((Path(__file__).parent / "js").glob("*.test.mjs"))
    assert files
    environment = os.environ | {"PACK": str(pack)}
    done = subprocess.run(
        ["node", "--test", *files], env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout


def test_the_script_has_every_module_and_no_name_twice(tmp_path):
    assert {path.stem for path in SOURCE.glob("*.js")} == {*MODULES, "component"}
    joined = tmp_path / "joined.mjs"
    glue = re.sub(r"(?m)^import .*$", "", asset("component.js"))
    joined.write_text(script() + glue, "utf-8")
    subprocess.run(["node", "--check", joined], check=True)


def test_the_shared_sizes_are_exactly_those_that_both_twins_use():
    """A name that JavaScript misspells would only be undefined."""
    python = "".join(path.read_text("utf-8") for path in SOURCE.glob("*.py"))
    assert set(re.findall(r"SIZES\[.(\w+).\]", python)) == set(SIZES)
    assert set(re.findall(r"SIZES\.(\w+)", script())) == set(SIZES)
