import io
import json
import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gatviz
from gatviz import GatvizError
from gatviz.core import archive
from gatviz.model.saved import saved_from_bytes
from tests.support import ROOT, awkward_graph, close

FIXTURES = ROOT / "tests" / "fixtures"


def rewritten(data, change):
    """The archive with its members, a dictionary of bytes, passed through `change`."""
    with zipfile.ZipFile(io.BytesIO(data)) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    change(members)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return buffer.getvalue()


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def saved():
    return gatviz.train(awkward_graph(), epochs=3).to_bytes()


@pytest.mark.parametrize("which", ["two_clues_run", "karate_run"])
def test_a_run_comes_back_whole(which, request, tmp_path):
    run = request.getfixturevalue(which)
    run.save(tmp_path / "run.gatviz")
    back = gatviz.load_run(tmp_path / "run.gatviz")
    for field in ("spec", "recipe", "best_epoch", "seconds", "test_accuracy"):
        assert getattr(back, field) == getattr(run, field)
    for field in ("fingerprint", "names", "notes", "right_edges", "positions", "edge_weights"):
        assert np.array_equal(getattr(back.graph, field), getattr(run.graph, field))
    assert np.array_equal(back.history, run.history)
    assert list(back.snapshots) == list(run.snapshots)
    assert back.attention(0).to_frame().equals(run.attention(0).to_frame())
    assert back.attention().to_frame().equals(run.attention().to_frame())


@pytest.mark.parametrize("version", range(1, archive.FORMAT_VERSION + 1))
def test_every_format_version_still_opens(version):
    expected = json.loads((FIXTURES / f"format-{version}.json").read_text("utf-8"))
    run = gatviz.load_run(FIXTURES / f"format-{version}-run.gatviz")
    assert list(run.graph.names) == expected["names"]
    assert list(run.snapshots) == expected["snapshots"]
    assert (run.recipe.attention, run.recipe.seed, run.epochs) == ("gatv2", 3, 6)
    close(run.probabilities, expected["probabilities"])
    close(run.attention(0).to_frame().alpha, expected["first_alpha"])
    for kind in ("run", "attention"):
        attention = gatviz.load_attention(FIXTURES / f"format-{version}-{kind}.gatviz")
        close(attention.to_frame().alpha, expected["alpha"])


def test_format_2s_sets_and_captures_still_open():
    expected = json.loads((FIXTURES / "format-2.json").read_text("utf-8"))
    molecules = gatviz.load_run(FIXTURES / "format-2-set.gatviz").attention()
    close(molecules.readout_frame().alpha, expected["readout"])
    close(molecules.predictions, expected["numbers"])
    captured = gatviz.load_attention(FIXTURES / "format-2-capture.gatviz")
    close(captured.to_frame().effect, expected["effect"])
    close(gatviz.head_report(captured).change_if_uniform, expected["changes"])
    assert (captured.timeline.epochs, captured.graph.ids[0]) == ((0, 5), "user:0")


@pytest.mark.parametrize("kind", ["set", "kekule"])
def test_an_older_run_predicts_with_the_features_that_it_was_trained_on(kind):
    expected = json.loads((FIXTURES / "format-2-typed.json").read_text("utf-8"))[kind]
    run = gatviz.load_run(FIXTURES / f"format-2-{kind}.gatviz")
    for each in (run, saved_from_bytes(run.to_bytes(), "again")):
        for smiles, outputs in expected.items():
            close(each.predict(smiles).outputs[0], outputs)


def test_format_3s_twin_and_molecules_still_open():
    expected = json.loads((FIXTURES / "format-3.json").read_text("utf-8"))
    twin = gatviz.load_run(FIXTURES / "format-3-set.gatviz")
    assert (twin.name, twin.graph.split_kind, twin.spec.edge_means) == ("Twin", "scaffold", 8)
    close(twin.predictions, expected["numbers"])
    close(twin.predict("C[C@H](N)CO").prediction, expected["typed"])


def contents(data):
    """All that a file gives, down to each epoch's α."""
    opened = archive.unpack(data, "x")
    saved_from_bytes(data, "x")
    return opened.manifest, {key: (a.shape, a.tobytes()) for key, a in opened.arrays.items()}


@pytest.mark.parametrize(
    "name", ["format-1-attention", "format-2-capture", "format-2-run", "format-3-set"]
)
def test_a_file_with_one_bit_flipped_is_refused_or_whole(name):
    data = (FIXTURES / f"{name}.gatviz").read_bytes()
    whole = contents(data)
    rng = np.random.default_rng(0)
    directory = zipfile.ZipFile(io.BytesIO(data)).start_dir  # the part that has no checksum
    places = [*rng.integers(len(data), size=150), *rng.integers(directory, len(data), 450)]
    outcomes = set()
    for place in places:
        damaged = bytearray(data)
        damaged[place] ^= 1 << rng.integers(8)
        try:
            outcomes.add("whole" if contents(bytes(damaged)) == whole else f"changed at {place}")
        except GatvizError:
            outcomes.add("refused")
    assert outcomes == {"whole", "refused"}


def test_a_lost_member_is_never_taken_for_an_optional_one(karate_run):
    reported = bytearray((FIXTURES / "format-2-capture.gatviz").read_bytes())
    reported[8080] ^= 2
    shortened = rewritten(karate_run.to_bytes(), lambda m: m.pop("graph/edge_weights.npy"))
    for data in (bytes(reported), shortened):
        with pytest.raises(GatvizError, match="damaged"):
            saved_from_bytes(data, "x.gatviz")


def test_attention_is_not_taken_for_a_run():
    with pytest.raises(GatvizError, match=r"use gatviz\.load_attention"):
        gatviz.load_run(FIXTURES / "format-1-attention.gatviz")


def test_a_newer_format_says_to_upgrade(saved):
    newer = rewritten(saved, lambda m: m.update({"gatviz.json": b'{"format_version": 99}'}))
    with pytest.raises(GatvizError, match=r"newer gatviz \(format 99"):
        saved_from_bytes(newer, "x.gatviz")


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("graph/senders.npy", npy(np.arange(8) + 50)),
        ("graph/labels.npy", npy(np.full(7, 3))),
        ("graph/labels.npy", npy(np.array([print] * 7))),
        ("weights/0.W.npy", npy(np.zeros((2, 2), np.float32))),
        ("weights/0.bias.npy", npy(np.full(32, np.nan, np.float32))),
        ("history.npy", npy(np.zeros((3, 4))).replace(b"(3, 4), }      ", b"(9999999, 99),}")),
        ("gatviz.json", b"[" * 100_000),
    ],
    ids=["edge", "label", "pickle", "shape", "nan", "declared size", "nesting"],
)
def test_a_tampered_file_is_refused(saved, member, content):
    with pytest.raises(GatvizError, match=r"x\.gatviz is damaged"):
        saved_from_bytes(rewritten(saved, lambda m: m.update({member: content})), "x.gatviz")


@given(st.floats(0, 0.99))
def test_a_truncated_file_is_refused(saved, share):
    with pytest.raises(GatvizError, match="damaged"):
        saved_from_bytes(saved[: int(len(saved) * share)], "x.gatviz")


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_during_a_save_leaves_the_old_file_whole(write):
    path = write("run.gatviz", b"old")
    script = (
        "import os, sys; from gatviz.core.archive import write_atomically;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_atomically(sys.argv[1], b'new' * 999)"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_bytes() == b"old"
