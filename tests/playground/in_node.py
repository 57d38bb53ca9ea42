"""Run the playground's modules in Node, and make setups for them."""

import json
import subprocess
from pathlib import Path

import numpy as np

import gatviz.playground

KINDS = ("uniform", "gcn", "gat", "gatv2")
FOLDER = Path(gatviz.playground.__file__).parent
MODULES = ("setup", "forward", "training", "challenges", "link", "calculation")


def in_node(body, given=None, folder=FOLDER, modules=MODULES):
    """What a function with this body returns. It sees `given` and all that the modules export."""
    addresses = [(folder / f"{module}.js").as_uri() for module in modules]
    program = f"""
      import {{ readFileSync }} from "node:fs";
      for (const address of {json.dumps(addresses)}) {{
        Object.assign(globalThis, await import(address));
      }}
      const given = JSON.parse(readFileSync(0, "utf8"));
      console.log(JSON.stringify((() => {{ {body} }})()));
    """
    command = ["node", "--input-type=module", "--eval", program]
    return json.loads(subprocess.check_output(command, input=json.dumps(given).encode()))


def random_setup(seed, kind):
    """Its last node is isolated, so that it hears only its self-loop."""
    random = np.random.default_rng(seed)
    count = int(random.integers(4, 13))
    heads = 1 + seed % 4

    def numbers(size, limit=3):
        return random.uniform(-limit, limit, size).round(2).tolist()

    def head():
        matrices = {name: numbers(4, 1) for name in ("W", "W_receiver")}
        return matrices | {name: numbers(2) for name in ("a_sender", "a_receiver", "a")}

    pairs = [[low, high] for high in range(count - 1) for low in range(high)]
    return {
        "kind": kind,
        "nodes": [
            {"name": f"節{node}", "at": numbers(2, 1), "h": numbers(2), "label": node % 3 - 1}
            for node in range(count)
        ],
        "edges": [pair for pair in pairs if pair == [0, 1] or random.random() < 0.5],
        "heads": [head() for _ in range(heads)],
        "readouts": {each: numbers(1 + 2 * heads, 1) for each in KINDS},
        "head": heads - 1,
        "focus": 1,
        "step": seed % 6,
        "challenge": 0,
        "isSideBySide": bool(seed % 2),
        "task": "<b>?</b>",
    }


def alpha_matrices(result):
    """A `Pass` of forward.js as [head, receiver, sender]."""
    count = len(result["logits"])
    alpha = np.zeros((len(result["heads"]), count, count))
    for index, head in enumerate(result["heads"]):
        for receiver, hearing in enumerate(head["hearings"]):
            alpha[index, receiver, hearing["senders"]] = hearing["alpha"]
    return alpha
