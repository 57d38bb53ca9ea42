"""How weights that do not sum to 1 are scaled and described. The viewer is sent the results."""

from gatviz.analysis.verdicts import span_of_sums
from gatviz.core.attention_layer import LayerAttention
from gatviz.drawing import theme
from gatviz.messages import tr

# If the largest weight is below this, none would show at the width that α has.
FAINTEST_WEIGHT = 0.05


def full_weight(layer: LayerAttention) -> float | None:
    """The weight that is drawn as wide as an α of 1; None for a softmax."""
    if layer.is_normalised:
        return None
    largest = float(layer.alpha.max())
    if largest == 0 or FAINTEST_WEIGHT <= largest <= 1:
        return 1.0
    return theme.round_up(largest)


def sums_note(layer: LayerAttention) -> str:
    """Or "" for a softmax."""
    if layer.is_normalised:
        return ""
    note = tr(
        "These weights do not sum to 1: a receiver's sum is {span}. An equal share is that sum"
        " divided among its senders.",
        span=span_of_sums([layer]),
    )
    full = full_weight(layer)
    if full == 1:
        return note
    scale = tr("Here {full:g} is drawn as large as 1 is elsewhere.", full=full)
    return f"{note} {scale}"
