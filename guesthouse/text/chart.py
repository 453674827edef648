"""A small bar chart, in block characters."""

from collections.abc import Sequence
from math import ceil
from statistics import fmean

_BLOCKS = " ▁▂▃▄▅▆▇█"
_WIDEST_BAR = 4


def bars(values: Sequence[float], top: float, width: int, height: int = 3) -> list[str]:
    """Its lines, the highest first. Where the values outnumber the columns, a bar is the mean of several."""
    step = ceil(len(values) / width)
    means = [fmean(values[at : at + step]) for at in range(0, len(values), step)]
    eighths = [ceil(8 * height * mean / top) if top else 0 for mean in means]
    wide = min(_WIDEST_BAR, width // len(means))
    return [
        "".join(_BLOCKS[min(8, max(0, each - 8 * line))] * wide for each in eighths)
        for line in reversed(range(height))
    ]
