"""Times svmcore against its peers. Run `python -m bench --help`."""

import sys
from pathlib import Path

# The checkout goes last, so that an installed svmcore wins over sources that were never compiled.
sys.path.sort(key=lambda entry: Path(entry).resolve() == Path(__file__).resolve().parent.parent)
