"""Says what is wrong with a field that the scanner refused."""

import re

from svmcore._training.libsvm.scanning import MAX_INDEX

NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity)", re.IGNORECASE)
_LAYOUT = "a line must read 'label index:value index:value ...'"
_SHOWN_CHARACTERS = 40


def quoted(text: str) -> str:
    return repr(text[:_SHOWN_CHARACTERS] + "..." * (len(text) > _SHOWN_CHARACTERS))


def field_fault(before: str, after: str, leading_name: str, n_leading: int) -> str:
    """`after` is the line from the bad field on. Lines start with `n_leading` plain numbers."""
    after = after.partition("#")[0]
    field, *rest = re.split(r"[ \t]+", after, maxsplit=1)
    n_before = len(before.split())
    if "\0" in field or "\ufffd" in field:
        return "this is not UTF-8 text (a compressed file must end in .gz, .bz2 or .xz)"
    if ":" not in before + after and re.search(r"[,;]", after) and (n_before or not rest):
        return f"{quoted(before + after)} looks like CSV, but {_LAYOUT}"
    if n_before < n_leading:
        if n_leading > 1 and (not field or ":" in field):
            return f"expected {n_leading} {leading_name}s before the features, found {n_before}"
        if re.match(r"\w+:", field):
            return f"the {leading_name} is missing before {quoted(field)}"
        if ":" not in after and re.search(r"[,;]", field):
            return f"{quoted(after)} looks like CSV, but {_LAYOUT}"
        return f"the {leading_name} {number_fault(field)}"

    index, colon, value = field.partition(":")
    if not colon:
        if rest and rest[0].startswith(":"):
            return f"there is a blank between the index {quoted(field)} and its colon"
        return f"the value {quoted(field)} has no index: {_LAYOUT}"
    if index == "qid":
        return f"{quoted(field)} must hold a whole number and come straight after the label"
    if not (index.isascii() and index.isdigit()):
        return f"the index in {quoted(field)} is not a whole number of at least 0"
    if float(index) > MAX_INDEX:
        return f"the index {quoted(index)} is above the limit of {MAX_INDEX}"
    if not value:
        return f"the index {quoted(index)} has no value"
    return f"at index {index.lstrip('0') or 0}, the value {number_fault(value)}"


def number_fault(text: str) -> str:
    """Why the text is not a finite number."""
    if _NOT_FINITE.fullmatch(text):
        cause = "is not finite: NaN and infinity are not allowed"
    elif NUMBER.fullmatch(text):
        cause = "is too large for float64"
    elif re.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?", text):
        cause = "has a comma: write one number, with a decimal point and not a decimal comma"
    else:
        cause = "is not a number"
    return f"{quoted(text)} {cause}"
