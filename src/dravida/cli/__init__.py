"""The `dravida` command. Each subcommand's module loads only when it is asked for, to keep start-up short."""

import argparse
import io
import logging
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from dravida.errors import DravidaError, as_flags, naming_extras
from dravida.processes import claim_cores, logger
from dravida.version import __version__

COMMANDS = {
    "predict": "label files, standard input or a corpus's split",
    "summarize": "count a labelled file's labels, by group or date, and write a page with charts",
    "train": "train a classifier, a tagger or the verse splitter, or adapt an encoder to your text",
    "evaluate": "score a model on labelled data and write a report",
    "compare": "test whether runs really differ",
    "ensemble": "combine trained models into one",
    "export": "convert an encoder to ONNX with int8 weights",
    "push": "upload a model to the Hub",
    "publish": "upload every corpus, the bundled models and the Space",
    "data": "list, check or build datasets",
    "recipes": "list the recipes, or show one",
    "reform": "split classical Tamil verse into words",
    "demo": "serve the web demo",
    "bundle": "rebuild the bundled models",
}
_FLAGS = {"validation": "validation_file"}  # where a parameter's flag has another name


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Above any bar. There is none until tqdm is imported, which would take a tenth of a short command's time.
        write = sys.modules["tqdm"].tqdm.write if "tqdm" in sys.modules else print
        write(as_flags(record.getMessage(), _FLAGS), file=sys.stderr)
        sys.stderr.flush()


@contextmanager
def _showing_progress() -> Iterator[None]:
    before = logger.handlers, logger.propagate, logger.level
    logger.handlers, logger.propagate = [_ToTerminal()], False
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.handlers, logger.propagate, level = before
        logger.setLevel(level)


def _with_underscores(arguments: list[str]) -> list[str]:
    """`--output-dir` is `--output_dir`, in every command."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    flag = re.compile(r"(?<=^--)[\w-]+(?==|$)")
    return [flag.sub(lambda name: name[0].replace("-", "_"), word) for word in arguments[:end]] + arguments[end:]


def _dispatch(arguments: list[str]) -> None:
    listing = "commands:\n" + "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser("dravida", epilog=listing, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    name = parser.parse_args(arguments[:1] or ["--help"]).command
    with naming_extras(), _showing_progress():
        claim_cores()  # before NumPy and PyTorch load and read the number
        command = import_module(f"dravida.cli.{name}")
        command.main(
            argparse.ArgumentParser(f"dravida {name}", description=COMMANDS[name], allow_abbrev=False), arguments[1:]
        )


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows would otherwise refuse Indic labels
    # As an exception, so that half-written outputs are cleared away.
    endings = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    heeded = [number for number in endings if signal.getsignal(number) != signal.SIG_IGN]  # as `nohup` arranges
    handlers = {number: signal.signal(number, lambda number, _: sys.exit(128 + number)) for number in heeded}
    try:
        _dispatch(_with_underscores(sys.argv[1:] if arguments is None else arguments))
    except BrokenPipeError:  # `| head`; without this, Python complains again while flushing at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KeyboardInterrupt:
        sys.exit(130)
    except (DravidaError, OSError) as error:
        print(f"dravida: {as_flags(str(error), _FLAGS)}", file=sys.stderr)
        sys.exit(1)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
