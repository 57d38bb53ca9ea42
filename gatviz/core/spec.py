"""What a network is made of, without its weights."""

from dataclasses import dataclass

from gatviz.core.errors import GatvizError, require_choice, require_range
from gatviz.messages import Message, listed

ATTENTION_KINDS = {"gat": "GAT", "gatv2": "GATv2", "uniform": "Uniform", "gcn": "GCN"}
FIXED_KINDS = ("uniform", "gcn")  # the edges alone decide their α, so it is the same in every head
MERGES = ("concat", "mean")
ACTIVATIONS = ("elu", "relu", "leaky_relu", "gelu", "tanh", "none")
NORMS = ("none", "layer", "batch", "graph")
NORMALIZATIONS = ("row", "none")

Shape = tuple[int, ...]


@dataclass(frozen=True)
class LayerSpec:
    """attend → merge heads → add residual and bias → norm → activation."""

    attention: str
    heads: int
    width: int  # features per head
    merge: str = "concat"
    slope: float = 0.2
    bias: bool = True
    residual: bool = False
    norm: str = "none"  # "batch" is a fixed scale and shift: BatchNorm in evaluation mode
    activation: str = "elu"
    self_loops: bool = True
    input_dropout: float = 0.0
    attention_dropout: float = 0.0
    message_dropout: float = 0.0
    edge_inputs: int = 0  # the edge features that enter the score

    def __post_init__(self) -> None:
        require_choice("attention", self.attention, ATTENTION_KINDS)
        if self.attention == "gcn" and not self.self_loops:  # a sender's degree could be 0
            raise GatvizError("A GCN layer needs self-loops.")
        require_choice("merge", self.merge, MERGES)
        require_choice("norm", self.norm, NORMS)
        require_choice("activation", self.activation, ACTIVATIONS)
        require_range("heads", self.heads, 1, 64)
        require_range("width", self.width, 1, 4096)
        require_range("slope", self.slope, 0.0, 100.0)

    @property
    def outputs(self) -> int:
        return self.width * (self.heads if self.merge == "concat" else 1)

    def shapes(self, inputs: int) -> dict[str, Shape]:
        """This layer's weights. Matrices are [input, output], with heads side by side."""
        projected = self.heads * self.width
        vectors = self.heads, self.width
        shapes: dict[str, Shape] = {"W": (inputs, projected)}
        if self.attention == "gat":
            shapes |= {"a_receiver": vectors, "a_sender": vectors}
        if self.attention == "gatv2":
            shapes |= {"W_receiver": (inputs, projected), "a": vectors}
            if self.bias:
                shapes |= {"W_bias": (projected,), "W_receiver_bias": (projected,)}
        if self.edge_inputs:
            shapes["W_edge"] = (self.edge_inputs, projected)
            if self.attention == "gat":
                shapes["a_edge"] = vectors
        if self.bias:
            shapes["bias"] = (self.outputs,)
        if self.residual:
            shapes["W_residual"] = (inputs, self.outputs)
        if self.norm != "none":
            shapes |= {"norm_scale": (self.outputs,), "norm_shift": (self.outputs,)}
        return shapes


@dataclass(frozen=True)
class ModelSpec:
    features: int
    classes: int  # the number of outputs, whatever the task
    layers: tuple[LayerSpec, ...]
    readout: bool = False  # a linear map from the last layer to the classes
    normalize: str = "none"
    pooling: str = "none"  # for a set of graphs: "attention", or "uniform" for a plain mean
    target_mean: float = 0.0  # a numeric target is learned in units of its deviation
    target_scale: float = 1.0
    edge_means: int = 0  # edge features whose mean over a node's edges follows its own features

    def __post_init__(self) -> None:
        require_choice("feature normalisation", self.normalize, NORMALIZATIONS)
        require_choice("pooling", self.pooling, ("none", "attention", "uniform"))

    @property
    def pool_heads(self) -> int:
        """Each head of the read-out sums one head's slice of the last layer's features."""
        return 0 if self.pooling == "none" else self.layers[-1].outputs // self.layers[-1].width

    def shapes(self) -> dict[str, Shape]:
        """Every weight, named after its layer's number, "pool", "hidden" or "readout"."""
        shapes: dict[str, Shape] = {}
        inputs = self.features + self.edge_means
        for index, layer in enumerate(self.layers):
            shapes |= {f"{index}.{name}": shape for name, shape in layer.shapes(inputs).items()}
            inputs = layer.outputs
        if self.pooling == "attention":
            shapes["pool.a"] = (self.pool_heads, inputs)
        if self.pool_heads:  # one more input: the log of the number of nodes
            shapes |= {"hidden.W": (inputs + 1, inputs), "hidden.bias": (inputs,)}
        if self.readout:
            shapes |= {"readout.W": (inputs, self.classes), "readout.bias": (self.classes,)}
        return shapes

    def describe(self) -> str:
        kinds = dict.fromkeys(ATTENTION_KINDS[layer.attention] for layer in self.layers)
        heads = " + ".join(str(layer.heads) for layer in self.layers)
        kind = "/".join(kinds)
        size = Message("1 head") if heads == "1" else Message("{heads} heads", heads=heads)
        return listed([Message(kind), size])
