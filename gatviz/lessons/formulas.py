"""Each step of the calculation in LaTeX, which is the same in every language."""

from gatviz.core.spec import LayerSpec

ACTIVATION_NAMES = {
    "elu": "ELU", "relu": "ReLU", "leaky_relu": "LeakyReLU", "gelu": "GELU", "tanh": "tanh",
    "none": "",
}  # fmt: skip
# Those that no setting of the layer changes.
FORMULAS = {
    "concat layer": r"h'_v = \Vert_{k} \mathrm{ELU}\Big(\sum_{u} \alpha^k(v,u)\, W^k h_u\Big)",
    "mean layer": (
        r"h'_v = \mathrm{ELU}\Big(\frac{1}{K} \sum_{k} \sum_{u} \alpha^k(v,u)\, W^k h_u\Big)"
    ),
    "project": r"z_u = W h_u",
    "exp": r"\exp e(v,u)",
    "normalise": r"\alpha(v,u) = \frac{\exp e(v,u)}{\sum_{m \in N(v) \cup \{v\}} \exp e(v,m)}",
    "equal": r"\alpha(v,u) = 1 / d",
    "degrees": r"\alpha(v,u) = 1 / \sqrt{d_v \, d_u}",
    "sum": r"\sum_{u \in N(v) \cup \{v\}} \alpha(v,u)\, z_u",
    "concat": r"h'_v = h'^{\,0}_v \,\|\, h'^{\,1}_v \,\|\, \dots",
    "mean": r"\frac{1}{K} \sum_{k} \sum_{u} \alpha^k(v,u)\, z^k_u",
}
_SELF_LOOP = r" \cup \{v\}"


def formula_of(step: str, spec: LayerSpec) -> str:
    """With just the terms that this layer has. Empty for a step that has no formula."""
    formulas = FORMULAS | _of_gat(spec) | _of_gatv2(spec) | _of_output(spec)
    formula = formulas.get(step, "")
    return formula if spec.self_loops else formula.replace(_SELF_LOOP, "")


def _of_gat(spec: LayerSpec) -> dict[str, str]:
    halves = r"a_r \cdot z_v + a_s \cdot z_u"
    if spec.edge_inputs:
        halves += r" + a_e \cdot W_e f(u,v)"
    return {
        "halves": halves if spec.edge_inputs else rf"a \cdot [z_v \,\|\, z_u] = {halves}",
        "leaky": rf"e(v,u) = \mathrm{{LeakyReLU}}({halves})",
    }


def _of_gatv2(spec: LayerSpec) -> dict[str, str]:
    receiver = "W_r h_v + b_r" if spec.bias else "W_r h_v"
    sender = "W_s h_u + b_s" if spec.bias else "W_s h_u"
    edge = ["W_e f(u,v)"] if spec.edge_inputs else []
    total = " + ".join([receiver, sender, *edge])
    activated = rf"\mathrm{{LeakyReLU}}({total})"
    return {
        "project both": r" \qquad ".join([f"z_u = {sender}", receiver, *edge]),
        "add": total,
        "leaky vector": activated,
        "score": rf"e(v,u) = a \cdot {activated}",
    }


def _of_output(spec: LayerSpec) -> dict[str, str]:
    """x is what the heads have summed."""
    value = "x"
    if spec.bias:
        value += " + b"
    if spec.residual:
        value += " + R h_v"
    if spec.norm == "batch":  # whose mean and deviation are part of its scale and shift
        value = rf"\gamma \, ({value}) + \beta"
    elif spec.norm != "none":
        value = rf"\gamma \, \mathrm{{norm}}({value}) + \beta"
    formulas = {
        "activate": rf"h'_v = \mathrm{{{ACTIVATION_NAMES[spec.activation]}}}({value})",
        "no activation": f"h'_v = {value}",
    }
    if not activates_each_head(spec):
        formulas["concat"] = r"x = \Vert_{k} \sum_{u} \alpha^k(v,u)\, z^k_u"
    return formulas


def activates_each_head(spec: LayerSpec) -> bool:
    """Each head has its own activation only when heads are concatenated and no norm mixes them."""
    return spec.merge == "concat" and spec.norm in ("none", "batch")
