"""Rows of text with hanging labels, wrapped properly in Thai and Chinese too."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from guesthouse.tui.text import MUTED, fitted, text, wrapped


@dataclass(frozen=True)
class Row:
    body: Content = field(default_factory=Content)
    lead: Content = field(default_factory=Content)
    """Stands to the left of the first line. The other lines are indented as far."""


def labelled(label: str, body: Content | str, width: int = 10) -> Row:
    return Row(text(body) if isinstance(body, str) else body, fitted(text((label, MUTED)), width))


def aside(words: str) -> Row:
    return Row(text((words, MUTED)))


class Sheet(Widget):
    DEFAULT_CSS = "Sheet { height: auto; }"

    def __init__(self, rows: Iterable[Row] = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._rows = tuple(rows)
        self._wrapped: dict[int, list[Content]] = {}

    @property
    def plain(self) -> str:
        return "\n".join(row.lead.plain + row.body.plain for row in self._rows)

    def show(self, rows: Iterable[Row]) -> None:
        rows = tuple(rows)
        # Content's own equality ignores styles.
        if len(rows) != len(self._rows) or not all(
            new.body.is_same(old.body) and new.lead.is_same(old.lead)
            for new, old in zip(rows, self._rows, strict=True)
        ):
            self._rows, self._wrapped = rows, {}
            self.refresh(layout=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.content_size.width))

    def _lines(self, width: int) -> list[Content]:
        if width not in self._wrapped:
            self._wrapped[width] = [
                (Content(" " * row.lead.cell_length) if number else row.lead) + line
                for row in self._rows
                for number, line in enumerate(wrapped(row.body, width - row.lead.cell_length))
            ]
        return self._wrapped[width]


def titled(title: str, id: str) -> Sheet:
    sheet = Sheet(id=id, classes="panel")
    sheet.border_title = text(title)
    return sheet
