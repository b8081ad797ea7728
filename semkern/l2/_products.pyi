from collections.abc import Sequence

from ..core.rounded import RoundedRows

class Products:
    def __init__(
        self,
        pairs: Sequence[tuple[RoundedRows, RoundedRows]],
        shape: tuple[int, int],
        variant: int,
    ) -> None: ...
