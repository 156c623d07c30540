from svmcore._training.libsvm.table import Table

def print_table(
    table: Table, first_precision: int = 0, precision: int = 0, trailing_space: bool = False
) -> str: ...
