import base64
import json
import re

from gatviz.playground.script import MODULES, asset, templates_in_playground
from tests.playground.in_node import FOLDER, KINDS, in_node, random_setup


def link_of(setup):
    """As the manual describes it."""
    return "#v1=" + base64.urlsafe_b64encode(json.dumps(setup).encode()).decode().rstrip("=")


def test_a_link_holds_the_whole_setup():
    setups = [random_setup(seed, KINDS[seed % 4]) for seed in range(8)]
    assert in_node("return given.map((setup) => setupOf(linkOf(setup)))", setups) == setups
    assert in_node("return given.map(setupOf)", [link_of(each) for each in setups]) == setups


def test_the_largest_setup_fits_in_a_link():
    assert in_node("""
      const setup = firstSetup();
      while (setup.nodes.length < MOST.nodes) addNode(setup);
      setHeadCount(setup, MOST.heads);
      setup.task = "問".repeat(MOST.task);
      setup.edges = [];
      setup.nodes.forEach((node, at) => {
        node.name = "節".repeat(MOST.name);
        for (let other = 0; other < at; other++) toggleEdge(setup, at, other);
      });
      const long = (_, value) => (typeof value === "number" && value % 1 ? -0.987 : value);
      return setupOf(linkOf(JSON.parse(JSON.stringify(setup, long)))).edges.length === 66;
    """)


def test_a_damaged_link_is_not_opened():
    sound = random_setup(0, "gat")
    first, *others = sound["nodes"]
    damages = [
        {"kind": "constructor"},
        {"nodes": [first] * 13},
        {"nodes": [first | {"h": [1e9, 0]}, *others]},
        {"nodes": [first | {"name": ["A"]}, *others]},
        {"edges": [[0, 12]]},
        {"edges": [[1, 1]]},
        {"edges": [[0, 1], [0, 1]]},
        {"heads": []},
        {"focus": 0.5},
        {"challenge": 6},
        {"readouts": {}},
        {"padding": "x" * 8000},
    ]
    links = [link_of(sound | damage) for damage in damages]
    links += [link_of(sound)[:-9], link_of(None), "#v1=%%", "#other"]
    assert in_node("return given.map(setupOf)", links) == [None] * len(links)


def test_removing_a_node_keeps_the_other_edges_and_the_focus():
    edges, focus = in_node("""
      const setup = firstSetup();
      removeNode(setup, 1);
      const name = (node) => setup.nodes[node].name;
      return [setup.edges.map((edge) => edge.map(name).join("")), name(setup.focus)];
    """)
    assert (edges, focus) == (["AC", "CD", "DE", "DF", "EF"], "C")


def test_no_challenge_starts_solved_under_any_kind():
    verdicts = in_node("""
      return CHALLENGES.flatMap((_, at) =>
        KINDS.map((kind) => verdictOf({ ...challengeSetup(at + 1), kind }).isMet));
    """)
    assert verdicts == [False] * 20


def test_cutting_the_rivals_edges_does_not_solve_a_challenge():
    verdicts = in_node("""
      const setup = challengeSetup(1);
      setup.heads[0].a_sender = [2, 2];
      return [setup, { ...setup, edges: [[2, 3]] }].map((each) => verdictOf(each).isMet);
    """)
    assert verdicts == [True, False]


def test_only_gatv2_can_rank_two_senders_in_opposite_orders():
    solutions = in_node("""
      let seed = 1;
      const random = () => ((seed = (seed * 48271) % 2147483647) / 2147483647) * 6 - 3;
      const found = { gat: 0, gatv2: 0 };
      for (let attempt = 0; attempt < 3000; attempt++) {
        const setup = challengeSetup(5);
        for (const node of setup.nodes) node.h = node.h.map(random);
        const [head] = setup.heads;
        for (const name in head) head[name] = head[name].map(() => random() / 2);
        for (const kind in found) found[kind] += verdictOf({ ...setup, kind }).isMet;
      }
      return found;
    """)
    assert solutions["gat"] == 0
    assert solutions["gatv2"] > 0


def test_the_headline_names_no_favourite_among_equals():
    headlines = in_node("""
      const setups = [{}, { kind: "uniform" }, { kind: "gcn" }, { edges: [] }];
      return setups
        .map((changes) => ({ ...firstSetup(), ...changes }))
        .map((setup) => headlineOf(setup, forward(setup).heads[0]));
    """)
    assert headlines[0].startswith("C listens most to D:")
    assert headlines[1:] == [
        "C gives each of its senders an equal share: 0.25.",
        "The degrees alone fix C's weights. They sum to 1.08.",  # 2/4 + 2/√12
        "C has no neighbours, so it hears only itself.",
    ]


def test_the_script_has_every_module_and_the_catalogue_every_message():
    assert {path.stem for path in FOLDER.glob("*.js")} == {*MODULES, "component"}
    sources = "".join(asset(f"{module}.js") for module in MODULES)
    assert re.findall(r'\btr\(\s*[^"\s].*', sources) == []
    assert "Side by side" in templates_in_playground()
