import numpy as np

GROUP: int
NIBBLE_BLOCK: int

def nibble_order(width: int) -> np.ndarray: ...
