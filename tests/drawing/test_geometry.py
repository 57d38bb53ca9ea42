import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatviz.drawing.geometry import arrange, wedges
from tests.support import attention_from_rows, close


def test_a_wedge_narrows_to_its_receiver_beside_its_reverse():
    ends = np.array([[0.0, 0], [1, 0]])
    there, back = wedges(ends, ends[::-1], np.array([0.2, 0.1]), gap=0, paired=True)
    close(there, [[0, 0], [0, -0.2], [1, 0]])
    close(back, [[1, 0], [1, 0.1], [0, 0]])


@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from(["received", "given"]))
def test_every_heads_strongest_neighbour_is_drawn(seed, heads, direction):
    # Heads of very different sharpness, so that one head's runners-up outweigh another's best.
    rng = np.random.default_rng(seed)
    rows = np.exp(rng.normal(size=(heads, 70, 70)) * rng.choice([0.01, 1], (heads, 1, 1)))
    rows /= rows.sum(axis=2, keepdims=True)
    drawn = arrange(attention_from_rows(*rows).layers, 0, 1, direction).nodes
    around = rows[:, 0] if direction == "received" else rows[:, :, 0]
    assert set(around.astype(np.float32).argmax(axis=1)) <= set(drawn)
