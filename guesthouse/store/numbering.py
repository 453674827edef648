"""Ids that staff can say aloud: R-7 is request 7."""

import re


def number_in(identifier: str, letter: str) -> int | None:
    match = re.fullmatch(rf"{letter}-?([0-9]{{1,15}})", identifier.strip(), re.IGNORECASE)
    return int(match[1]) if match else None
