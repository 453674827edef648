"""A table of records that keeps its cursor on the same record as they change."""

from collections.abc import Sequence

from rich.text import Text
from textual.widgets import DataTable

from guesthouse.tui.text import inert


class Records(DataTable[Text]):
    """The first cell of a row is its key."""

    def __init__(self, *columns: str, id: str, figures: Sequence[str] = ()) -> None:
        super().__init__(id=id, cursor_type="row", zebra_stripes=True)
        self._headings = [Text(name, justify="right" if name in figures else "left") for name in columns]
        self._records: Sequence[tuple[str, ...]] | None = None

    @property
    def chosen(self) -> str:
        return self._records[self.cursor_row][0] if self._records else ""

    def show(self, records: Sequence[tuple[str, ...]]) -> None:
        if records == self._records:
            return
        chosen, self._records = self.chosen, records
        self.clear(columns=True).add_columns(*self._headings)
        for record in records:
            cells = zip(record, self._headings, strict=True)
            self.add_row(*(Text(inert(cell), justify=heading.justify) for cell, heading in cells))
        self.move_cursor(row=next((at for at, record in enumerate(records) if record[0] == chosen), 0))
