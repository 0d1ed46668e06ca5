"""A summary, and how it shows itself: on a terminal, in a notebook and as a page."""

import html
import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dravida.errors import DravidaError
from dravida.files import whole_file
from dravida.formatting import text_table
from dravida.summary.dates import Period

NO_LABELS = "(none)"  # what a multi-label row with an empty list counts under
_Z = 1.959964
_PAGE_MARK = b'<meta name="generator" content="dravida summarize">'
_PRINTED_GROUPS, _GROUP_CHARACTERS = 40, 40
_COLOURS = {"positive": "#0f8b7d", "negative": "#d1491f", "neutral": "#8b949e", "offensive": "#d1491f"}
_COLOURS["not_offensive"] = _COLOURS[NO_LABELS] = _COLOURS["neutral"]
_PALETTE = ("#5b5bd6", "#c2860a", "#d6409f", "#0b8ad0", "#6a9a1f", "#9a5cd0", "#a0674b", "#12a5a5", "#6b7280")


class Share(NamedTuple):
    """A label's rows in a group, their share of it, and the share's 95% Wilson interval."""

    rows: int
    share: float
    low: float
    high: float

    @classmethod
    def of(cls, rows: int, total: int) -> "Share":
        middle = (rows + _Z**2 / 2) / (total + _Z**2)
        reach = _Z * math.sqrt(rows * (total - rows) / total + _Z**2 / 4) / (total + _Z**2)
        return cls(rows, rows / total, max(0.0, middle - reach), min(1.0, middle + reach))


class Group(NamedTuple):
    name: str
    rows: int
    shares: dict[str, Share]


@dataclass(frozen=True, repr=False)
class Summary:
    """Print it, show it in a notebook, or `save` it as a page. `table()` has its numbers."""

    title: str
    overall: Group
    unlabelled: int = 0
    by: str | None = None
    period: Period | None = None
    groups: list[Group] = field(default_factory=list)  # the largest first, or periods in order
    words: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)
    multi_label: bool = False  # a row then counts under each of its labels

    @property
    def labels(self) -> list[str]:
        return list(self.overall.shares)

    @property
    def heading(self) -> str:
        return f"{self.period} of {self.by}" if self.period else self.by or ""

    def table(self) -> list[dict[str, str | int | float]]:
        """A record for each group and label, ready for `pandas.DataFrame`."""
        return [
            {"group": group.name, "label": label, **share._asdict()}
            for group in self.groups or [self.overall]
            for label, share in group.shares.items()
        ]

    def shown_groups(self, most: int) -> list[Group]:
        """The largest groups, or the latest periods."""
        return self.groups[-most:] if self.period else self.groups[:most]

    def __repr__(self) -> str:
        rows = [[self.heading, "rows", *self.labels]]
        for group in [self.overall, *self.shown_groups(_PRINTED_GROUPS)]:
            cells = [
                f"{s.rows:,} = {s.share:.1%} ({100 * s.low:.1f}–{100 * s.high:.1f})" for s in group.shares.values()
            ]
            rows.append([group.name[:_GROUP_CHARACTERS], f"{group.rows:,}", *cells])
        notes = ["In brackets, 95% intervals. They allow for chance, not for the model's mistakes."]
        if self.multi_label:
            notes.append("A row can have several labels, so the shares may add up to more than 100%.")
        if len(self.groups) > _PRINTED_GROUPS:
            notes.append(
                f"The {'latest' if self.period else 'largest'} {_PRINTED_GROUPS} of {len(self.groups):,} are shown."
            )
        if self.unlabelled:
            notes.append(f"Left out, with no label: {self.unlabelled:,}.")
        return "\n".join([text_table(rows), *notes])

    def html(self) -> str:
        """One file, with no scripts and nothing to fetch. It quotes some of the texts."""
        import jinja2

        loader = jinja2.PackageLoader("dravida.summary")
        environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
        environment.filters |= {"count": "{:,}".format, "percent": "{:.1%}".format}
        colours = {
            label: _COLOURS.get(label.casefold(), _PALETTE[at % len(_PALETTE)]) for at, label in enumerate(self.labels)
        }
        return environment.get_template("summary.html").render(summary=self, colours=colours)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 44rem; border: 0"
        return f'<iframe sandbox title="Summary" style="{style}" srcdoc="{html.escape(self.html())}"></iframe>'

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the page. It replaces an earlier summary, and any other file only with `overwrite`."""
        path = Path(path).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise DravidaError(f"The summary is a web page, so its name must end in .html, and {path} does not.")
        if path.exists() and not overwrite and _PAGE_MARK not in path.read_bytes():
            raise DravidaError(f"{path} exists and is not a summary. Name another file, or pass `overwrite=True`.")
        with whole_file(path) as staged:
            staged.write_text(self.html(), encoding="utf-8", errors="replace")
