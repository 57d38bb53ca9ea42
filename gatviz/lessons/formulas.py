"""Each step of the calculation in LaTeX, which is the same in every language."""

FORMULAS = {
    "concat layer": r"h'_v = \Big\Vert_{k} \mathrm{ELU}\Big(\sum_{u} \alpha^k(v,u)\, W^k h_u\Big)",
    "mean layer": (
        r"h'_v = \mathrm{ELU}\Big(\frac{1}{K} \sum_{k} \sum_{u} \alpha^k(v,u)\, W^k h_u\Big)"
    ),
    "project": r"z_u = W h_u",
    "project both": r"z_u = W_s h_u \qquad W_r h_v",
    "halves": r"a \cdot [z_v \,\|\, z_u] = a_r \cdot z_v + a_s \cdot z_u",
    "add": r"W_r h_v + W_s h_u",
    "leaky": r"e(v,u) = \mathrm{LeakyReLU}(a_r \cdot z_v + a_s \cdot z_u)",
    "leaky vector": r"\mathrm{LeakyReLU}(W_r h_v + W_s h_u)",
    "score": r"e(v,u) = a \cdot \mathrm{LeakyReLU}(W_r h_v + W_s h_u)",
    "exp": r"\exp e(v,u)",
    "normalise": r"\alpha(v,u) = \frac{\exp e(v,u)}{\sum_{m \in N(v) \cup \{v\}} \exp e(v,m)}",
    "equal": r"\alpha(v,u) = 1 / d",
    "degrees": r"\alpha(v,u) = 1 / \sqrt{d_v \, d_u}",
    "sum": r"\sum_{u \in N(v) \cup \{v\}} \alpha(v,u)\, z_u",
    "activate": r"h'_v = \mathrm{{activation}}(x)",
    "no activation": r"h'_v = x",
    "concat": r"h'_v = h'^{\,0}_v \,\|\, h'^{\,1}_v \,\|\, \dots",
    "mean": r"\frac{1}{K} \sum_{k} \sum_{u} \alpha^k(v,u)\, z^k_u",
}

# Where the edges' features enter the score, these take the place of the others.
WITH_EDGE_FEATURES = FORMULAS | {
    "project both": r"z_u = W_s h_u \qquad W_r h_v \qquad W_e f(u,v)",
    "halves": r"a_r \cdot z_v + a_s \cdot z_u + a_e \cdot W_e f(u,v)",
    "add": r"W_r h_v + W_s h_u + W_e f(u,v)",
    "leaky": r"e(v,u) = \mathrm{LeakyReLU}(a_r \cdot z_v + a_s \cdot z_u + a_e \cdot W_e f(u,v))",
    "leaky vector": r"\mathrm{LeakyReLU}(W_r h_v + W_s h_u + W_e f(u,v))",
    "score": r"e(v,u) = a \cdot \mathrm{LeakyReLU}(W_r h_v + W_s h_u + W_e f(u,v))",
}
