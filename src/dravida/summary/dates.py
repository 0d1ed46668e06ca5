"""Dates as exports write them, and the day, week or month that each falls in."""

import datetime
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Literal, TypeAlias

from dravida.data.cells import cell_text
from dravida.errors import DravidaError

Period: TypeAlias = Literal["day", "week", "month"]
PERIODS: tuple[Period, ...] = ("day", "week", "month")

_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?![\d.])")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?![\d.])")
_SINCE_1970 = re.compile(r"([12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?")  # seconds, or thousandths of them and finer
_TIME = re.compile(r",?\s+(?:at\s+)?\d\d?:\d\d\S*(?:\s*[AP]M)?(?:\s+(?:[+-]\d{4}|[A-Z]{3}))?", re.IGNORECASE)
_WORDED = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%a %b %d %Y", "%a %d %b %Y")
_MOST_DAYS = {"day": 31, "week": 200}


def _date(text: str, day_first: bool) -> datetime.date | None:
    """The day as it is written, in whatever time zone that is."""
    with suppress(ValueError):
        if parts := _YEAR_FIRST.match(text):
            return datetime.date(*map(int, parts.groups()))
        if parts := _YEAR_LAST.match(text):
            one, other, year = map(int, parts.groups())
            return datetime.date(year + 2000 * (year < 100), *((other, one) if day_first else (one, other)))
        if parts := _SINCE_1970.fullmatch(text):
            return datetime.datetime.fromtimestamp(int(parts[1]), datetime.UTC).date()
    words = " ".join(re.split(r"[\s,-]+", _TIME.sub("", text)))
    for form in _WORDED:
        with suppress(ValueError):
            return datetime.datetime.strptime(words, form).date()
    return None


def are_dates(cells: Sequence[object]) -> bool:
    texts = [text for cell in cells[:200] if (text := cell_text(cell).strip())]
    return bool(texts) and all(_date(text, True) or _date(text, False) for text in texts)


def _is_day_first(texts: Iterable[str], column: str) -> bool:
    written = [(int(parts[1]), int(parts[2]), parts[0]) for text in texts if (parts := _YEAR_LAST.match(text))]
    if any(one > 12 for one, _, _ in written) or all(one == other for one, other, _ in written):
        return True
    if any(other > 12 for _, other, _ in written):
        return False
    doubtful = next(text for one, other, text in written if one != other)
    raise DravidaError(
        f"In {column!r}, {doubtful} may have its day or its month first. Pass `day_first=True` or `day_first=False`."
    )


def dates_of(
    cells: Sequence[object], column: str, day_first: bool | None, row_number: Callable[[int], int]
) -> list[datetime.date | None]:
    # Cut to the day where that is plain, so that a million moments are a few hundred dates to parse.
    texts = [text[:10] if text[4:5] == text[7:8] == "-" else text for text in map(str.strip, map(cell_text, cells))]
    day_first = _is_day_first(dict.fromkeys(texts), column) if day_first is None else day_first
    dates: dict[str, datetime.date | None] = {"": None}
    for text in filter(None, dict.fromkeys(texts)):
        dates[text] = _date(text, day_first)
        if not dates[text]:
            raise DravidaError(
                f"Row {row_number(texts.index(text))} has {text!r:.40} in {column!r}, which is not a date. "
                "Write it as 2024-03-31, or leave it blank."
            )
    return list(map(dates.__getitem__, texts))


def fitting_period(dates: Iterable[datetime.date]) -> Period:
    """The shortest that gives a chart of a few dozen bars at most."""
    ordered = sorted(dates)
    span = (ordered[-1] - ordered[0]).days if ordered else 0
    return next(period for period in PERIODS if span <= _MOST_DAYS.get(period, span))


def period_name(date: datetime.date, period: Period) -> str:
    """A week is named by its Monday."""
    start = date - datetime.timedelta(date.weekday()) if period == "week" else date
    return start.isoformat()[: 7 if period == "month" else 10]
