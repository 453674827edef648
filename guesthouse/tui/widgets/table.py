"""A table of records that keeps its cursor on the same record as they change."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.widgets import DataTable

from guesthouse.tui.text import inert

_NARROWEST = 4


class Records(DataTable[Text]):
    """The first cell of a row is its key.

    To fit a width, it closes its gaps, then leaves out the `spare` column, then cuts the `elastic` ones.
    """

    def __init__(
        self,
        *columns: str,
        id: str,
        figures: Sequence[str] = (),
        spare: str = "",
        elastic: Sequence[str] = (),
    ) -> None:
        super().__init__(id=id, cursor_type="row", zebra_stripes=True, cell_padding=0)
        self._names, self._figures, self._spare, self._elastic = columns, figures, spare, elastic
        self._records: Sequence[tuple[str, ...]] | None = None
        self._fitted_to: int | None = None

    @property
    def chosen(self) -> str:
        return self._records[self.cursor_row][0] if self._records else ""

    def show(self, records: Sequence[tuple[str, ...]], width: int | None = None) -> None:
        if (records, width) == (self._records, self._fitted_to):
            return
        chosen, self._records, self._fitted_to = self.chosen, records, width
        rows = [dict(zip(self._names, map(inert, row), strict=True)) for row in (self._names, *records)]
        widths = {name: max(cell_len(row[name]) for row in rows) for name in self._names}
        gap = " " if width is None or sum(widths.values()) + 2 * len(widths) <= width else ""
        if width is not None:
            self._narrow(widths, width)

        def cell(name: str, words: str) -> Text:
            fitted = Text(words)
            fitted.truncate(widths[name], overflow="ellipsis")
            fitted.align("right" if name in self._figures else "left", widths[name])
            return Text(f" {fitted}{gap}")

        headings, *body = ([cell(name, row[name]) for name in widths] for row in rows)
        self.clear(columns=True).add_columns(*headings)
        self.add_rows(body)
        self.move_cursor(row=next((at for at, record in enumerate(records) if record[0] == chosen), 0))

    def _narrow(self, widths: dict[str, int], width: int) -> None:
        if sum(widths.values()) + len(widths) > width:
            widths.pop(self._spare, None)
        for _ in range(sum(widths.values()) + len(widths) - width):
            widest = max(self._elastic, key=widths.__getitem__, default=None)
            if widest and widths[widest] > _NARROWEST:
                widths[widest] -= 1
