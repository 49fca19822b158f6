import numpy as np
import pytest

from eurovoc_kg.base.cells import Cells


@pytest.mark.parametrize("shape", [(3, 4), (2**20, 2**31 - 1)])
@pytest.mark.parametrize("repeats", [0, 1, 5000])
def test_repeated_cells_are_joined_and_zeros_left_out(shape, repeats):
    rows, columns, values = np.tile([[2, 0, 2, 0, 0], [1, 3, 1, 0, 3], [5, 2, 4, 0, 0]], repeats)
    cells = Cells(rows, columns, shape)
    sums = {(0, 3): 2 * repeats, (2, 1): 9 * repeats}
    assert dict(cells.sums(values).todok()) == (sums if repeats else {})
    assert dict(cells.minima(values).todok()) == ({(2, 1): 4} if repeats else {})
