from svmcore._runtime.types import Floats, Integers

MAX_INDEX: int

class BadField(Exception): ...

def scan_text(
    text: str, n_leading: int
) -> tuple[tuple[Floats, Integers, Integers, Floats], Integers, int, bool]: ...
