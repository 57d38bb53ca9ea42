"""Every public name explains its arguments, and has an example that runs."""

import doctest
import inspect
import re
from pathlib import Path

import pytest
import torch

import gatviz


@pytest.mark.parametrize("name", gatviz.__all__)
def test_its_examples_run(name, karate_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    known = {"gatviz": gatviz, "torch": torch, "Path": Path}
    known |= {"run": karate_run, "graph": karate_run.graph, "attention": karate_run.attention()}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for test in doctest.DocTestFinder().find(getattr(gatviz, name), globs=known):
        runner.run(test)
    assert runner.tries > 0
    assert runner.failures == 0


@pytest.mark.parametrize("name", [name for name in gatviz.__all__ if name.islower()])
def test_it_names_each_of_its_arguments(name):
    function = getattr(gatviz, name)
    explained = set(re.findall(r"(?m)^ +(\w+): |`(\w+)`", inspect.getdoc(function)))
    assert set(inspect.signature(function).parameters) <= {a or b for a, b in explained}
