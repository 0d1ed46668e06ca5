"""What a visitor now wants of the File tab, by which a slow answer to an earlier wish is known and dropped."""

from dataclasses import dataclass
from pathlib import Path

Question = tuple[Path | None, tuple[str | None, ...], str | None]


@dataclass
class FileRequest:
    """One for each visitor, changed in place as soon as an event arrives.

    Questions are compared by value, not by turn: a menu's event can arrive after the click that followed it.
    """

    file: Path | None = None
    menus: tuple[str | None, ...] = ()
    model: str | None = None
    answered: Question | None = None  # that of the results on the page

    @property
    def question(self) -> Question:
        return self.file, self.menus, self.model
