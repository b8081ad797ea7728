import numpy as np

GROUP: int

def nibble_order(width: int) -> np.ndarray: ...
