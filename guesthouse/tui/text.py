"""Text for the screen: never markup, never an escape sequence, and wrapped where its language allows."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

from rich.cells import cell_len, chop_cells
from textual.content import Content
from textual.geometry import Size
from textual.widget import Widget

from guesthouse.domain.details import DETAILS
from guesthouse.domain.ledger import Booking
from guesthouse.domain.text import clean
from guesthouse.text.words import data_file
from guesthouse.tui.language import Words, tr, tr_date

WORDS = Words(data_file("screen/en"))

MUTED = "$muted"
ACCENT = "bold $text-primary"
GOOD = "bold $text-success"
WARNING = "bold $text-warning"
BAD = "bold $text-error"

_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]")


def inert(raw: str) -> str:
    # The marks keep the spaces at either end, which `clean` would strip.
    return clean(f"§{raw}§")[1:-1]


def text(*pieces: str | tuple[str, str]) -> Content:
    """Each piece is words, or words and their style. Textual reads a bare string as markup."""
    return Content.assemble(
        *(inert(piece) if isinstance(piece, str) else (inert(piece[0]), piece[1]) for piece in pieces)
    )


def worded(*pieces: str | tuple[str, str]) -> Content:
    """As `text`, where each piece is the screen's or the desk's own words, and so is translated."""
    return text(*(tr(piece) if isinstance(piece, str) else (tr(piece[0]), piece[1]) for piece in pieces))


def fitted(content: Content, width: int) -> Content:
    """Exactly so many cells wide."""
    cut = content.truncate(width, ellipsis=True) if content.cell_length > width else content
    return cut + " " * (width - cut.cell_length)


def padded(words: str, width: int, *, right: bool = False) -> str:
    """By cells, since Thai has marks that take none."""
    gap = " " * (width - cell_len(words))
    return gap + words if right else words + gap


def counted(number: int, noun: str) -> str:
    return tr(f"{number:,} {noun}{'' if number == 1 else 's'}")


def as_typed(amount: Decimal) -> str:
    """An amount to start a field with."""
    return f"{amount:,.2f}".removesuffix(".00")


def shortened(words: str, cells: int) -> str:
    return text(words).truncate(cells, ellipsis=True).plain


def clock(at: datetime, today: date) -> str:
    return f"{at:%H:%M}" if at.date() == today else tr_date(f"{at.day} {at:%b %H:%M}")


def wrapped(content: Content, width: int) -> list[Content]:
    lines: list[Content] = []
    for paragraph in content.split(allow_blank=True):
        cuts = list(_cuts(paragraph.plain, max(width, 2)))
        lines += [line.rstrip() for line in paragraph.divide(cuts)] if cuts else [paragraph.rstrip()]
    return lines


def _cuts(paragraph: str, width: int) -> Iterator[int]:
    if cell_len(paragraph) <= width:
        return
    offset = used = 0
    for word in _unbreakable(paragraph):
        for piece in chop_cells(word, width) if cell_len(word.rstrip()) > width else [word]:
            if used and piece.strip() and used + cell_len(piece.rstrip()) > width:
                yield offset
                used = 0
            offset, used = offset + len(piece), used + cell_len(piece)


def _unbreakable(paragraph: str) -> Iterable[str]:
    if not _UNSPACED.search(paragraph):
        return re.findall(r"\s*\S+\s*", paragraph)
    # Thai has no spaces between words, and a Chinese line must not start with a comma.
    from icu4py.breakers import LineBreaker

    return LineBreaker(paragraph, "th")


@dataclass(frozen=True)
class Row:
    body: Content = field(default_factory=Content)
    lead: Content = field(default_factory=Content)
    """Stands to the left of the first line. The other lines are indented as far."""


def labelled(label: str, body: Content | str, width: int = 10) -> Row:
    return Row(text(body) if isinstance(body, str) else body, fitted(text((tr(label), MUTED)), width))


def aside(words: str) -> Row:
    """The screen's own words, so they are translated."""
    return muted(tr(words))


def muted(words: str) -> Row:
    return Row(text((words, MUTED)))


def details_of(booking: Booking) -> str:
    """What staff have noted on it, in one line."""
    noted = {name: getattr(booking, name) for name in DETAILS}
    return " · ".join(WORDS["bookings"][name].format(v) for name, v in noted.items() if v not in ("", "desk"))


class Lines(Widget):
    """A widget whose height is the number of lines that it lays out for its width."""

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return Content("\n").join(self._lines(self.content_size.width))

    @abstractmethod
    def _lines(self, width: int) -> list[Content]: ...


class Sheet(Lines):
    """Rows of text with hanging labels, wrapped properly in Thai and Chinese too."""

    def __init__(self, rows: Iterable[Row] = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self.rows = tuple(rows)
        self._wrapped: dict[int, list[Content]] = {}

    def show(self, rows: Iterable[Row]) -> None:
        rows = tuple(rows)
        # Content's own equality ignores styles.
        if len(rows) != len(self.rows) or not all(
            new.body.is_same(old.body) and new.lead.is_same(old.lead)
            for new, old in zip(rows, self.rows, strict=True)
        ):
            self.rows, self._wrapped = rows, {}
            self.refresh(layout=True)

    def _lines(self, width: int) -> list[Content]:
        if width not in self._wrapped:
            self._wrapped[width] = [
                (Content(" " * row.lead.cell_length) if number else row.lead) + line
                for row in self.rows
                for number, line in enumerate(wrapped(row.body, width - row.lead.cell_length))
            ]
        return self._wrapped[width]


def titled(title: str, id: str) -> Sheet:
    sheet = Sheet(id=id, classes="panel")
    sheet.border_title = text(tr(title))
    return sheet
