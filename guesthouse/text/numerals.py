"""Numbers in digits and in words. English, Thai and Chinese all build them from digits and powers of ten."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

_SCALES = (10, 100, 1000, 10_000, 100_000, 1_000_000)
_LONGEST = 12
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([., ])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d{1,2}))?")
_PLAIN = re.compile(r"(\d+)(?:[.,](\d{1,2}))?")


def from_digits(written: str) -> Decimal | None:
    """1500, 1,500.50, 1.500,50 or 1 500. A mark before exactly three digits groups thousands."""
    if grouped := _GROUPED.fullmatch(written):
        whole, fraction = grouped[1].replace(grouped[2], ""), grouped[3]
    elif plain := _PLAIN.fullmatch(written):
        whole, fraction = plain[1], plain[2]
    else:
        return None
    return Decimal(f"{whole}.{fraction}" if fraction else whole)


def from_words(parts: Sequence[Decimal], *, clipped: bool) -> Iterator[Decimal]:
    """The numbers that a run of number words spells: 2, 1000, 5, 100 is 2500, and 2, 3 is two numbers.

    Thai and Chinese are `clipped`: they leave off the last power of ten, so 2, 1000, 5 is 2500 too.
    A zero before the last digit makes it a unit: 2, 1000, 0, 5 is 2005.
    """
    if clipped and len(parts) >= 4 and all(part < 10 for part in parts) and len(parts) <= _LONGEST:
        yield Decimal("".join(str(int(part)) for part in parts))  # A year, said digit by digit.
        return
    start = 0
    while start < len(parts):
        for end in range(min(len(parts), start + _LONGEST), start, -1):
            if (number := _number(tuple(parts[start:end]), clipped)) is not None:
                yield number
                start = end
                break


@lru_cache(maxsize=4096)
def _number(parts: tuple[Decimal, ...], clipped: bool) -> Decimal | None:
    if len(parts) == 1:
        return parts[0]
    scale = max((part for part in parts if part in _SCALES), default=None)
    if scale is None:
        tens, *between, unit = parts
        fits = tens in range(20, 100, 10) and between in ([], [0]) and 0 < unit < 10
        return tens + unit if fits else None
    if scale == 10 and not clipped:
        return None
    at = parts.index(scale)
    before, after = parts[:at], parts[at + 1 :]
    times = _number(before, clipped) if before else Decimal(1)
    if clipped and len(after) == 1 and after[0] < 10:
        rest: Decimal | None = after[0] * scale / 10
    else:
        after = after[1:] if after and after[0] == 0 else after
        rest = _number(after, clipped) if after else Decimal(0)
    if not times or rest is None or times >= scale or rest >= scale:
        return None
    return times * scale + rest
