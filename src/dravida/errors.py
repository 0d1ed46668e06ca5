"""The one exception that a user's mistake raises, and helpers that word it.

A message names a parameter as Python passes it, in backticks: `sheet=`, `overwrite=True` or `model="crf"`. The command
line rewords that with `as_flags`, and a web page with `as_controls`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

_PARAMETER = re.compile(r'`([a-z][a-z0-9_]*)="?([^`"]*)"?`')

_EXTRA_OF_MODULE = {
    module: extra
    for extra, modules in {
        "classic": "lxml pandas pycrfsuite scipy seqeval sklearn skops",
        "train": "accelerate datasets evaluate gensim onnx onnxscript peft psutil torch transformers",
        "demo": "gradio",
    }.items()
    for module in modules.split()
}


class DravidaError(ValueError):
    """Something that the caller can put right. The command line prints it without a traceback."""


def as_flags(message: str, renamed: Mapping[str, str] | None = None) -> str:
    """The message in the command line's terms. `renamed` has the flags whose names are not their parameters'."""

    def flag(match: re.Match[str]) -> str:
        name, value = (renamed or {}).get(match[1], match[1]), match[2]
        return {"": f"--{name}", "True": f"--{name}", "False": f"--no_{name}"}.get(value, f"--{name} {value}")

    return _PARAMETER.sub(flag, message)


def as_controls(message: str, labels: Mapping[str, str]) -> str:
    """The message in a web page's terms. `labels` has the label of each parameter's control."""
    return _PARAMETER.sub(lambda match: f"“{labels.get(match[1], match[1].replace('_', ' '))}”", message)


def unknown(kind: str, value: object, choices: Iterable[str]) -> DravidaError:
    """The error for a name that is not among the valid ones."""
    from difflib import get_close_matches

    names = list(choices)
    close = get_close_matches(str(value), names, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    listing = f" Choose from: {', '.join(names)}." if len(names) <= 30 else ""
    return DravidaError(f"Unknown {kind} {value!r}.{guess}{listing}")


def first_line(error: BaseException) -> str:
    """A library's message, cut to what fits in one of ours."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0]


@contextmanager
def writing(target: object) -> Iterator[None]:
    """safetensors, tokenizers and PyTorch each report a failed write with a type of their own."""
    try:
        yield
    except (DravidaError, OSError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise DravidaError(
            f"Could not write {target} ({first_line(error)}). No space left on the disk is the usual cause."
        ) from error


@contextmanager
def naming_extras() -> Iterator[None]:
    """Turn a missing optional library into the name of the extra that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if module not in _EXTRA_OF_MODULE:
            raise
        extra = _EXTRA_OF_MODULE[module]
        raise DravidaError(
            f"This needs {module}, from the '{extra}' extra: in the checkout, run pip install \".[{extra}]\", "
            'or ".[all]" for everything.'
        ) from error
