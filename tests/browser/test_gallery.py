"""Filtering a set's graphs on Explore."""

import re

import networkx as nx
import numpy as np
from playwright.sync_api import expect
from rdkit import Chem

import gatviz
from gatviz.core.graph_parts import TEST
from gatviz.model.shipped import shipped_run

THUMBNAILS = ".st-key-gallery .gv-panel"
SENTENCES = ".gatviz-sentence"


def shows_items(visitor, items):
    thumbnails = visitor.page.locator(THUMBNAILS)
    expect(thumbnails).to_have_count(len(items))
    for at, item in enumerate(items):
        expect(thumbnails.nth(at)).to_have_attribute("data-head", str(item))


def test_a_substructure_filters_molecules_and_has_each_heads_share(visitor):
    attention = shipped_run("solubility").attention()
    graph = attention.graph
    pattern = Chem.MolFromSmarts("c[OH]")
    atoms = [Chem.MolFromSmiles(each).GetSubstructMatches(pattern) for each in graph.smiles]
    phenols = [item for item, found in enumerate(atoms) if found]
    shares = [
        attention.graphs[item].readout.alpha[np.unique(atoms[item]), 0].sum() for item in phenols
    ]
    box = visitor.open("/?graph=solubility").page.get_by_label("SMARTS", exact=True)
    visitor.type_into(box, "c[OH]")
    shows_items(visitor, phenols)
    expect(visitor.page).to_have_url(re.compile("smarts=c"))
    visitor.page.reload()
    shows_items(visitor, phenols)
    expect(visitor.page.locator(THUMBNAILS).first).to_contain_text(graph.smiles[phenols[0]])
    readout = visitor.page.locator(".st-key-substructure tr").last.locator("td")
    expect(readout.nth(2)).to_contain_text(f"{np.mean(shares):.0%} (")
    visitor.settle().type_into(box, "C(<b>")
    expect(visitor.page.get_by_role("alert")).to_contain_text("“C(<b>” is not a SMARTS pattern")
    visitor.settle().type_into(box, "[U]")
    visitor.sees("Nothing matches these filters.")


def test_test_molecules_with_a_large_error(visitor, write, tmp_path):

    rows = "".join(f"{'C' * size}O,{size / 3}\n" for size in range(1, 41))
    run = gatviz.train(gatviz.load_graph(write("m.csv", f"smiles,chain\n{rows}")), epochs=2)
    run.save(tmp_path / "m.gatviz")
    visitor.open("/open", "text=Drop one graph file").upload("graph files", tmp_path / "m.gatviz")
    visitor.page.wait_for_selector(THUMBNAILS)
    visitor.settle().choose("split", "Test only")
    tested = np.flatnonzero(run.graph.split == TEST)
    shows_items(visitor, tested)
    errors = np.abs(run.predictions - run.graph.values[:, 0])[tested]
    least = f"{np.median(errors):.4f}"
    visitor.settle().type_into(visitor.page.get_by_label("Error at least"), least)
    shows_items(visitor, tested[errors >= float(least)])
    expect(visitor.page).to_have_url(re.compile(r"split=test&error=\d"))


def test_sentences_are_a_list_to_filter_and_open(visitor):
    run = shipped_run("sentences")
    graph = run.graph
    wrong = np.bincount(graph.members, run.predictions != graph.labels).astype(int)
    rows = visitor.open("/?graph=sentences").page.locator(SENTENCES)
    expect(rows.first).to_contain_text(f"{10 - wrong[0]} of 10 right")
    visitor.page.get_by_text("With mistakes only").click()
    expect(rows.locator("span")).to_have_text(np.array(graph.graph_names)[wrong > 0].tolist())
    visitor.settle().choose("sort", "Largest error")
    worst = (wrong / np.diff(graph.starts)).argmax()
    expect(rows.first).to_contain_text(graph.graph_names[worst])
    visitor.settle().open("/?graph=sentences")
    visitor.type_into(visitor.page.get_by_placeholder("Filter by word"), "her")
    expect(rows.locator("span")).to_have_text([graph.graph_names[2]])
    visitor.settle().page.keyboard.press("Tab")  # to the filter of mistakes
    visitor.page.keyboard.press("Tab")
    visitor.page.keyboard.press("Enter")
    expect(visitor.page).to_have_url(re.compile("item=2&named=her"))
    visitor.open("/?graph=sentences")
    rows.nth(4).scroll_into_view_if_needed()
    box = rows.nth(4).bounding_box()
    visitor.page.mouse.click(box["x"] + 40, box["y"] + box["height"] / 2)
    expect(rows.nth(4)).to_have_attribute("aria-current", "true")
    expect(visitor.page).to_have_url(re.compile("item=4"))


def test_other_sets_with_targets_on_nodes_have_thumbnails(visitor, tmp_path):

    paths = [nx.path_graph(size) for size in range(3, 13)]
    for path in paths:
        nx.set_node_attributes(path, {at: int(path.degree[at] == 1) for at in path}, "class")
    gatviz.train(gatviz.load_graph(paths), epochs=40).save(tmp_path / "paths.gatviz")
    visitor.open("/open", "text=Drop one graph file").upload(
        "graph files", tmp_path / "paths.gatviz"
    )
    expect(visitor.page.locator(THUMBNAILS).nth(1)).to_contain_text("4 of 4 right")
    visitor.settle().choose("sort", "Largest error")
    expect(visitor.page).to_have_url(re.compile("sort=error"))
    visitor.settle()
