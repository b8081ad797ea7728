import numpy as np

from ..core._rows import Rows

def rounded_sums(tf: Rows, readings: Rows, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...
