"""The words of each setting, in the order of the form."""

from gatviz.messages import Message
from gatviz.ui.caption import Caption

MODEL_SETTINGS = {
    "layers": Caption(Message("Layers"), Message("Each attention layer reaches one hop further.")),
    "heads": Caption(
        Message("Heads"), Message("Independent attention mechanisms in each hidden layer.")
    ),
    "width": Caption(
        Message("Features per head"), Message("The length of the vector that each head sends.")
    ),
    "merge": Caption(
        Message("Merge heads"),
        Message("concat sets the heads' results side by side; mean averages them."),
    ),
    "output_heads": Caption(
        Message("Output heads"),
        Message(
            "Heads of the last layer, which are averaged. Unused with one layer or a read-out."
        ),
    ),
    "normalize": Caption(
        Message("Normalise features"),
        Message("row divides each node's features by their sum, which suits word counts."),
    ),
    "bias": Caption(Message("Bias"), Message("Add a learned constant to each layer's output.")),
    "residual": Caption(
        Message("Residual"),
        Message("Add a linear map of each layer's input, so a node keeps its own features."),
    ),
    "readout": Caption(
        Message("Linear read-out"),
        Message("End with a linear layer, not with an attention layer that outputs the classes."),
    ),
    "norm": Caption(
        Message("Norm"),
        Message(
            "layer scales each node's vector to mean 0 and deviation 1, which steadies deeper"
            " models."
        ),
    ),
    "edge_features": Caption(
        Message("Edge features"),
        Message("Let the edges' weights, bond types or other features enter the score."),
    ),
}

TRAINING_SETTINGS = {
    "batch_size": Caption(Message("Batch size"), Message("Graphs in each step.")),
    "schedule": Caption(
        Message("Schedule"),
        Message("one-cycle raises the learning rate and then lowers it to nothing."),
    ),
    "epochs": Caption(
        Message("Epochs"),
        Message(
            "The most epochs to run. Each is a step on all training nodes or, where graphs have"
            " the targets, a pass through their batches."
        ),
    ),
    "patience": Caption(
        Message("Patience"),
        Message(
            "Stop after this many epochs with no better validation result. 0 never stops early."
        ),
    ),
    "seed": Caption(Message("Seed"), Message("The same seed and settings give the same model.")),
    "learning_rate": Caption(
        Message("Learning rate"),
        Message("The size of Adam's steps. Too high a rate makes the loss diverge."),
    ),
    "weight_decay": Caption(
        Message("Weight decay"),
        Message("Pulls weights towards zero, and so attention towards a plain average."),
    ),
    "monitor": Caption(
        Message("Keep the best"),
        Message(
            "loss keeps the lowest validation loss; both also needs the best score, as in the"
            " paper."
        ),
    ),
    "dropout": Caption(
        Message("Input dropout"), Message("The share of each layer's inputs zeroed in training.")
    ),
    "attention_dropout": Caption(
        Message("Dropout on α"), Message("The share of coefficients zeroed in training.")
    ),
    "message_dropout": Caption(
        Message("Dropout on messages"), Message("The share of each sent vector zeroed in training.")
    ),
}
