"""Progress bars, tables, and figures held against their targets."""

import sys
from dataclasses import dataclass

import click


@dataclass(frozen=True)
class Target:
    title: str
    measured: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self):
        return self.measured <= self.at_most if self.at_least is None else self.measured >= self.at_least


def progress(items, label):
    return click.progressbar(items, label=f"{label:16}", show_pos=True, file=sys.stderr)


def table(*rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for title, *cells in rows:
        print(title.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="   ")


def print_targets(targets):
    def row(target):
        measured = f"{target.measured:.{0 if target.measured >= 100 else 2}f}".removesuffix(".00")
        cells = [target.title, f"{measured} {target.unit}".strip()]
        if target.at_least is target.at_most is None:
            return [*cells, "", ""]
        bound = f"at most {target.at_most}" if target.at_least is None else f"at least {target.at_least}"
        return [*cells, bound, "met" if target.met else "MISSED"]

    print()
    table(["", "Measured", "Target", ""], *map(row, targets))
