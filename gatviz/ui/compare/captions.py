"""The words of the tables' columns, and of each chart."""

from gatviz.messages import Message
from gatviz.ui.caption import Caption

REPORT_COLUMNS = {
    "unevenness": Caption(
        Message("Unevenness"),
        Message(
            "The share of attention moved away from a plain average, as a mean over receivers: 0 is"
            " uniform."
        ),
    ),
    "entropy": Caption(
        Message("Entropy"), Message("1 is a plain average; 0 is all attention on one sender.")
    ),
    "rank_agreement": Caption(
        Message("Same ranking"),
        Message("How often two receivers order the same two senders alike. 1 is static attention."),
    ),
    "change_if_uniform": Caption(
        Message("If uniform"),
        Message(
            "The change in the score (accuracy in points) when this head is made a plain average."
        ),
    ),
    "change_if_silenced": Caption(
        Message("If silenced"),
        Message("The change in the score (accuracy in points) when this head sends nothing."),
    ),
    "layer_change_if_uniform": Caption(
        Message("If layer uniform"),
        Message(
            "The change in the score (accuracy in points) when all of this layer's heads are"
            " made plain averages. Heads that cover for each other show only here."
        ),
    ),
}

HEARD_COLUMNS = {
    "listeners": Caption(
        Message("Listeners"),
        Message("The receivers that hear it among other senders. With few, a high ratio is easy."),
    ),
    "alpha": Caption(Message("Attention it gets"), Message("The sum of its listeners' α on it.")),
    "uniform": Caption(
        Message("Under a plain average"), Message("The sum of 1/d over its listeners.")
    ),
    "lift": Caption(
        Message("Ratio"), Message("What it gets over what a plain average gives: 1 is uniform.")
    ),
    "excess": Caption(Message("Excess"), Message("What it gets minus what a plain average gives.")),
}

# By the name of the view. A title's placeholders are filled with the view's options.
CHARTS = {
    "changes": Caption(
        Message("Each head in turn."),
        Message("The live model ran again with one head changed, when it was captured."),
    ),
    "top_effects": Caption(
        Message("The largest effects."),
        Message(
            "Estimated from the gradient, for cutting the edge from every layer while the other"
            " senders share its α."
        ),
    ),
    "entropy": Caption(
        Message("Entropy in layer {layer}."),
        Message("The further left a head's receivers lie, the more they single out one sender."),
    ),
    "distances": Caption(
        Message("Distance between heads."),
        Message(
            "0 is identical and 1 shares nothing; below 0.05, two heads attend alike. The"
            " colours end at the largest pair."
        ),
    ),
    "senders": Caption(
        Message("Senders of {name}, layer {layer}."),
        Message("Each column is one head; orange is more than an equal share and blue is less."),
    ),
    "matrix": Caption(
        Message("Attention matrix."),
        Message(
            "Nodes are ordered by class, so blocks on the diagonal are attention within a"
            " class; words are in their own order. In a large graph a cell pools neighbouring rows"
            " and columns."
        ),
    ),
    "classes": Caption(
        Message("Class to class."),
        Message(
            "The share of its α that a receiver of the row's class gives to senders of the column's"
            " class, with what a plain average gives in brackets. With many classes, hover for the"
            " numbers."
        ),
    ),
    "attribution": Caption(
        Message("Where its input came from."),
        Message(
            "An edge's width is the attention that flows along it to this output, through all"
            " layers (GAtt)."
        ),
    ),
    "confirmed": Caption(
        Message("The largest effects, really cut."),
        Message(
            "A cut edge is gone from every layer, and its receiver's other senders share its α."
            " A bar to the right means that the prediction then drops, so it leans on that edge;"
            " to the left, that it rises."
        ),
    ),
}
