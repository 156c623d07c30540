"""Picks the subcommand, and turns whatever goes wrong into one line and an exit status."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from svmcore import __version__
from svmcore._cli.parser import Parser

COMMANDS = {
    "train": "fit a model, or cross-validate one (svm-train)",
    "predict": "apply a model to a data file (svm-predict)",
    "scale": "scale each feature to a range (svm-scale)",
    "grid": "search C and gamma by cross-validation (grid.py)",
}
INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    listing = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        "svmcore",
        f"Support vector machines, with LIBSVM's flags and files.\n\ncommands:\n{listing}",
    )
    parser.add_argument("-h", action="help", help="the same")
    parser.add_argument("--version", action="version", version=f"svmcore {__version__}")
    parser.add_argument("command", choices=COMMANDS, help="see 'svmcore COMMAND --help'")
    name = parser.prog
    try:
        command = parser.parse_args(arguments[:1]).command
        name = f"{name} {command}"
        import_module(f"svmcore._cli.{command}").run(arguments[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print(f"{name}: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        return PIPE_CLOSED
    except (ValueError, OSError, MemoryError) as error:
        print(f"{name}: error: {_described(error)}", file=sys.stderr)
        return 1
    return 0


def _described(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".rstrip()
    return " ".join(str(error).splitlines())
