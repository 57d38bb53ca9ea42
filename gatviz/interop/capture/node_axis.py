"""Which idea of the nodes to go by, where the inputs' shapes allow several."""

from gatviz.core.errors import GatvizError, require_range
from gatviz.interop.capture.flow import Flow, Sweep
from gatviz.interop.capture.inputs import Call, Input
from gatviz.interop.capture.node_sets import features_among, is_adjacency, nodes_of
from gatviz.interop.capture.recording import Recording

SERIES_AXES = 4  # [batch, time, node, feature] in some order


def flow_of(call: Call, recording: Recording, node_axis: int | None) -> Flow:
    """The nodes' axis is, by the first rule that tells:

    1. `node_axis`.
    2. The rows of a matrix, or of a PyG graph's features.
    3. The one axis that has the size of a given adjacency or edge list.
    4. Of three axes, or of two that hold tokens, the one along which the model attends.
    """
    inputs = dict(zip(call.inputs, recording.inputs, strict=True))

    def flow_along(axis: int) -> Flow:
        """Further arguments are nodes of their own, unless that leaves more unread."""
        apart = Sweep(recording, nodes_of(inputs, recording.tape, axis, is_one_set=False)).run()
        together = nodes_of(inputs, recording.tape, axis, is_one_set=True)
        if len(together.sets) == len(apart.nodes.sets):
            return apart
        return max(apart, Sweep(recording, together).run(), key=_read_and_whole)

    features = features_among(call.inputs)
    shape = features[0].tensor.shape if features else ()
    if node_axis is not None:
        require_range("node_axis", node_axis, -len(shape), len(shape) - 1)
        return flow_along(node_axis % len(shape))
    has_rows = len(shape) < 2 or (len(shape) == 2 and not features[0].is_embedded)
    if has_rows or features[0].store is not None or features[0].key is not None:
        return flow_along(0)
    fitting = _fitting_the_graph(shape, [each for each in call.inputs if each is not features[0]])
    if len(fitting) == 1:
        return flow_along(fitting[0])
    flows = {axis: flow_along(axis) for axis in fitting or range(len(shape))}
    attended = [axis for axis, flow in flows.items() if flow.tables]
    if not attended:
        return flows.get(1) or next(iter(flows.values()))
    if len(attended) == 1 and (fitting or len(shape) < SERIES_AXES):
        return flows[attended[0]]
    raise GatvizError(
        f"Give node_axis, the nodes' axis in {features[0].name}, whose shape is {list(shape)}. The"
        f" model attends along axis {' and '.join(map(str, attended))}, and nothing tells nodes"
        " from time steps."
    )


def _read_and_whole(flow: Flow) -> tuple[int, int]:
    return len(flow.tables), -sum(table.has_other_senders for table in flow.tables)


def _fitting_the_graph(shape: tuple[int, ...], others: list[Input]) -> list[int]:
    """The axes that could be those of a given adjacency or edge list."""
    for each in others:
        if each.is_edge_list and each.tensor.numel():
            least = int(each.plain.max()) + 1
            exact = [axis for axis, size in enumerate(shape) if size == least]
            return exact or [axis for axis, size in enumerate(shape) if size > least]
        if is_adjacency(each.plain):
            return [axis for axis, size in enumerate(shape) if size == each.tensor.shape[-1]]
    return []
