"""Numbers as people write them."""

import numpy as np
import pandas as pd
import pytest

from gatviz.readers.columns.values import numbers
from tests.support import close


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["10,5", "1.040", "2.300,25", "1.000.000"], [10.5, 1040, 2300.25, 1e6]),
        (["10.5", "1,040", "2,300.25"], [10.5, 1040, 2300.25]),
        (["10,5", "1.040", "2.5"], [10.5, 1.04, 2.5]),
        (["1.040", "2.300", "lost, sorry"], [1.04, 2.3, np.nan]),
    ],
    ids=["German", "English", "mixed", "a remark"],
)
def test_the_whole_column_says_which_mark_groups_thousands(cells, values):
    close(numbers(pd.Series(cells, dtype="str")).values, values)
