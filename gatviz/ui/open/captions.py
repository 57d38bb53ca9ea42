"""The words of each choice of a column, in the order of the page."""

from gatviz.messages import Message
from gatviz.ui.caption import Caption

COLUMN_CHOICES = {
    "label": Caption(
        Message("Target"),
        Message("What the model learns to predict. communities are detected from the edges."),
    ),
    "name": Caption(Message("Display name"), Message("Shown in drawings; none shows the id.")),
    "split": Caption(
        Message("Split"),
        Message(
            "A column that says train, validation or test; random makes a seeded one, and"
            " scaffold keeps molecules with one core together."
        ),
    ),
    "task": Caption(
        Message("The target is"), Message("classes, a number, or several yes/no labels.")
    ),
    "smiles": Caption(Message("SMILES"), Message("The column of molecules.")),
    "sender": Caption(
        Message("Sender"), Message("The edge table's column that an edge comes from.")
    ),
    "receiver": Caption(
        Message("Receiver"), Message("The edge table's column that an edge goes to.")
    ),
    "id": Caption(Message("Node id"), Message("The node table's column that the edges refer to.")),
    "weight": Caption(Message("Edge weight"), Message("Shown beside α.")),
}
