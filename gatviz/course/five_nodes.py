"""The five-node graph with weights chosen by hand, for lessons 1 to 3."""

from dataclasses import replace

from gatviz.datasets.samples import five_nodes

GRAPH = replace(five_nodes(), catalogue_name="five-nodes")
MISLED = "C"  # whose neighbours outvote it in a plain average
POSITIONS = ((-1, 1), (-1, -1), (-0.15, 0), (1, 0.75), (1, -1))
# Links by their two letters, such as "AB".
EDGES = tuple(
    GRAPH.ids[u] + GRAPH.ids[v]
    for u, v in sorted(zip(GRAPH.senders, GRAPH.receivers, strict=True))
    if u < v
)
FEATURES = tuple(GRAPH.features.ravel().tolist())
W = (1.0, -1.0, 0.0, 1.0)  # row by row, as in z = W h: z = (sport − music, music)
A = (0.5, 0.0, -0.5, 0.5)  # the receiver's half, then the sender's
SLOPE = 0.2
# GATv2's weights.
W_RECEIVER = (0.5, 0.0, 0.0, -1.0)
A_V2 = (-0.5, 0.5)
