"""`python -m svmcore` is the `svmcore` command."""

import sys

from svmcore._cli.main import main

if __name__ == "__main__":
    sys.exit(main())
