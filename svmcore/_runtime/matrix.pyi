from svmcore._runtime.types import Features

class Matrix:
    source: Features
    n_rows: int
    n_columns: int
    n_stored: int
    longest_row: int
    is_sparse: bool
    def __init__(self, source: Features) -> None: ...
