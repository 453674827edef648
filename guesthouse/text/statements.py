"""Cuts a manual into the things that it says. Every word of a statement is the owner's own."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from guesthouse.text.clauses import size
from guesthouse.text.terms import stems, terms
from guesthouse.text.words import any_of, fold, key_of, table

_HEADING = re.compile(r"(#{1,6}) +(.*)")
_BULLET = re.compile(r"(?:[-*–—>]|\d{1,2}[.)])\s+|[•◦▪▫■●○‣·✓✔➢\ue000-\uf8ff]\s*")
_RULE = re.compile(r"[\W_]*|(?i:page )?\d{1,2}(?: ?(?:of|/) ?\d{1,2})?(?<!24/7)")
_ENDED = re.compile(r"[.!?:。！？：][\"”’)]*$")
# How a letter opens and closes: "Dear guest," and "Best wishes," over a name.
_GREETING = re.compile(r"\A[^\d\n,]{1,30},\n(?=\s*[A-Z])|\n\n[^\d\n,]{1,30},\n+[^\d\n.]{1,30}\Z")
_GOES_ON = re.compile(r"[a-z\d(\u3400-\u9fff]")
_SENTENCE_END = re.compile(r"[.!?]+[\"”’)]*\s+|[。！？]+[”）]*\s*")
_LABEL = re.compile(r"([^:：.!?。]{1,40}?) ?(?::\s+|：\s*)(?=\S)")
_RUN_IN = re.compile(r"([^:：.!?。,]{1,40})[.。]\s*(?<=[\s。])(?=\S)")
_FIGURE = re.compile(r"(?<![\w.,:/$£€฿¥-])\d{3,8}(?![\w%]|[.,:-]\d)")
_THAI_SPACE = re.compile(r"(?<=[\u0e01-\u0e4e.]) +(?=[\u0e01-\u0e4e]{7})")
_UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]{2}")
_HEADING_WORDS, _LABEL_WORDS, _RUN_IN_WORDS = 6, 4, 3
_NARROWEST_PAGE, _WIDEST_PAGE, _FULL = 40, 130, 0.85
_LONGEST_JOINED, _OPENING = 300, 12
# A heading with no # is below any that has one, and a line that ends in a colon is lower still.
_BARE, _LEAD_IN = 7, 8

Subjects = Callable[[str], list[int]]
"""The subjects that a text names, such as towels or parking."""


@dataclass(frozen=True)
class Statement:
    text: str
    guests_only: bool


@dataclass
class _Line:
    text: str
    after_gap: bool
    listed: bool = False
    level: int = 0
    """Above 0 for a heading."""


def statements(manual: str, subjects: Subjects) -> list[Statement]:
    lines = _lines(_GREETING.sub("", manual.strip()), subjects)
    _mark_headings(lines)
    title = lines.pop(0).text if _has_title(lines) else ""
    all_private = bool(any_of("manual", "guests_only").search(title))
    said = [text for over, paragraph in _paragraphs(lines) for text in _said_in(paragraph, over, subjects)]
    private = {text for text in said if all_private or is_for_guests_only(text)}
    # A code is a secret wherever it is said again. A short round figure beside one is a price.
    codes = {code for text in private if _gives_a_code(text) for code in _bare_figures(text)}
    codes -= {code for code in codes if len(code) == 3 and code.endswith("0")}
    return [
        Statement(text, text in private or bool(codes & _bare_figures(text))) for text in dict.fromkeys(said)
    ]


def is_for_guests_only(text: str) -> bool:
    """Whether it gives a code, or says that it is for guests only. A doubt counts as yes."""
    return bool(any_of("manual", "guests_only").search(text)) or _gives_a_code(text)


def _gives_a_code(text: str) -> bool:
    text = any_of("manual", "other_codes").sub("", re.sub(r"(?<=[a-z]{3})(?=\d{3})", " ", fold(text)))
    lock, network = (any_of("manual", key).search(text) for key in ("locks", "networks"))
    if code := any_of("manual", "codes").search(text):
        given = re.search(r"\d\W?\d\W?\d|\d[a-z]+\d", text) or re.search(
            r"(:|=|\bis) *\S", text[code.end() :]
        )
        return bool((given or (lock and re.search(r"\d", text))) and (lock or not network))
    figures = _bare_figures(text)
    odd = any(len(each) > 3 and not each.endswith("00") for each in figures)
    return bool((lock and figures) or (odd and any_of("manual", "ways_in").search(text)))


def _bare_figures(text: str) -> set[str]:
    """Those of three digits or more that are no price, time or measure."""
    units = any_of("manual", "units")
    return {each[0] for each in _FIGURE.finditer(text) if not units.match(text[each.end() :].lstrip())}


def _lines(manual: str, subjects: Subjects) -> list[_Line]:
    """With each line that a page's edge cut short made whole again."""
    typed = [" ".join(line.split()) for line in manual.split("\n")]
    widths = sorted(len(line) for line in typed if line)
    page = max(_NARROWEST_PAGE, widths[len(widths) * 9 // 10] if widths else 0)
    if not any(
        len(a) > page * _FULL and not _ENDED.search(a) and _GOES_ON.match(b) for a, b in pairwise(typed)
    ):
        page = _WIDEST_PAGE * 2  # No line was cut short.
    lines: list[_Line] = []
    before = ""
    for line in typed:
        if _RULE.fullmatch(line):
            if lines and before and re.fullmatch("={3,}|-{3,}", line) and _is_short(before):
                lines[-1].level = 1 if "=" in line else 2
            line = ""
        elif heading := _HEADING.fullmatch(line):
            lines.append(_Line(heading[2], True, level=len(heading[1])))
            line = ""
        elif before and _runs_on(before, line, page, subjects):
            lines[-1].text += ("" if _UNSPACED.match(before[-1] + line[0]) else " ") + line
        elif bullet := _BULLET.match(line):
            lines.append(_Line(line[bullet.end() :], not before, listed=True))
        else:
            lines.append(_Line(line, not before))
        before = line
    return lines


def _runs_on(before: str, line: str, page: int, subjects: Subjects) -> bool:
    full = page * _FULL <= len(before) + len(line.split()[0]) and len(before) <= _WIDEST_PAGE
    ended = _ENDED.search(before)
    if _BULLET.match(line):  # Or a sentence's own dash or figure, as in "1 Nov" and "- 28 Feb".
        return full and not ended and not _BULLET.match(before) and bool(re.match(r"(- )?\d", line))
    if ended:  # A sentence may end just at the edge. The next goes on from it, unless it opens a subject.
        if any_of("manual", "leaning").match(line) or _only_restricts(line):
            return not before.endswith((":", "："))
        opens = _own_heading(line)[0] or _names_only(line, _LABEL_WORDS) or subjects(line[:_OPENING])
        return full and not opens
    if before[-1] in ",，、(/&+" or (full and not re.match("[A-Z\u0e01-\u0e4e]", line)):
        return True
    # A capital may start a name, or a new line in a list that has no full stops.
    return (
        full and bool(_SENTENCE_END.search(f"{line} ")) and not (_LABEL.match(line) and _own_heading(line)[0])
    )


def _only_restricts(line: str) -> bool:
    """Whether it is no more than "(guests only)."."""
    rest = any_of("manual", "guests_only").sub("", line)
    return rest != line and size(rest) <= 1 and bool(re.search("[.)]$", line))


def _is_short(text: str) -> bool:
    return size(text) <= _HEADING_WORDS


def _names_only(text: str, most_words: int) -> bool:
    """Whether it names a subject, and says nothing of it."""
    text = any_of("manual", "guests_only").sub("", text)
    has_figure = re.search(r"\d\d|\d\W*\w|^\d|[@/]\S", text)
    return size(text) <= most_words and not has_figure and not any_of("manual", "statements").search(text)


def _mark_headings(lines: list[_Line]) -> None:
    for above, line, below in zip([None, *lines], lines, lines[1:], strict=False):
        if line.level or below.level:
            continue
        if line.text.endswith((":", "：", "?", "？")) and len(_sentences(line.text)) == 1:
            line.level = _LEAD_IN
        elif line.text.isupper() and not line.listed and _names_only(line.text, _HEADING_WORDS):
            line.level = _BARE
        elif not _ENDED.search(line.text) and not line.listed and _names_only(line.text, _LABEL_WORDS):
            # In a list with no full stops, "Hair dryer" is an item. A heading is set off from what is above.
            set_off = not above or line.after_gap or above.listed or below.listed or _ENDED.search(above.text)
            line.level = _BARE if set_off else 0


def _has_title(lines: list[_Line]) -> bool:
    """A first line that names the manual is no fact, and no part of one."""
    if len(lines) < 2 or _ENDED.search(lines[0].text) or lines[0].listed:
        return False
    first, levels = lines[0], [each.level for each in lines[1:] if each.level]
    above_all = 0 < first.level < min(levels, default=0) < _LEAD_IN
    named = any_of("manual", "titles").search(first.text) and not _LABEL.match(first.text)
    return above_all or bool(named or (first.level and 0 < lines[1].level <= first.level))


def _paragraphs(lines: list[_Line]) -> Iterator[tuple[list[str], str]]:
    """Each with the headings that it stands under."""
    over: list[_Line] = []
    for at, line in enumerate(lines):
        lead_in = over[-1] if over and over[-1].level == _LEAD_IN else None
        if (
            lead_in
            and lines[at - 1] is not lead_in
            and (line.after_gap or lines[at - 1].listed > line.listed)
        ):
            over.pop()
        if not line.level:
            yield [each.text.rstrip(":： ") for each in over], line.text
            continue
        over = [each for each in over if each.level < line.level]
        if at + 1 == len(lines) or 0 < lines[at + 1].level <= line.level:
            # Nothing is under it, so it is itself what is said.
            yield [each.text.rstrip(":： ") for each in over], line.text
        over.append(line)


def _own_heading(paragraph: str) -> tuple[str, str]:
    """The "Paying" of "Paying. No cards.", and the rest."""
    label, run_in = _LABEL.match(paragraph), _RUN_IN.match(paragraph)
    if label and _names_only(label[1], _LABEL_WORDS):
        return label[1], paragraph[label.end() :]
    if run_in and _names_only(run_in[1], _RUN_IN_WORDS) and len(_sentences(run_in[0] + "x")) > 1:
        return run_in[1], paragraph[run_in.end() :]
    return "", paragraph


def _said_in(paragraph: str, headings: list[str], subjects: Subjects) -> Iterator[str]:
    own, rest = _own_heading(paragraph)
    said: list[str] = []
    for sentence in _sentences(rest, subjects):
        if said and _leans(sentence, said[-1], subjects):
            said[-1] += ("" if said[-1][-1] in "。！？" else " ") + sentence
        else:
            said += [sentence] if own else _halves(sentence, subjects)
    for text in said:
        needed = [each for each in (*headings, own) if key_of(each) not in key_of(text) or each.endswith("?")]
        if subjects(f"{own}: {text}") or (own and not _only_sorts(own)):
            needed = [each for each in needed if not _only_sorts(each)]
        yield "".join(each + (" " if _ENDED.search(each) else ": ") for each in needed) + text


def _only_sorts(heading: str) -> bool:
    """Whether it is as general as "Around the house" or "Good to know"."""
    return set(re.findall(r"\w+", fold(heading))) <= set(table("manual")["sorting"].split())


def _sentences(text: str, subjects: Subjects = lambda _: []) -> list[str]:
    abbreviated = {match.end() for match in any_of("clauses", "abbreviations").finditer(text)}
    cuts = [0]
    for end in _SENTENCE_END.finditer(text):
        before = text[max(cuts[-1], end.start() - _LONGEST_JOINED) : end.start()]
        after = text[end.end() : end.end() + _LONGEST_JOINED]
        in_brackets = before.count("(") > before.count(")") and ")" not in end[0] and ")" in after
        initial = re.search(r"(?<!\w)[A-Z]$|[\u0e01-\u0e2e]$", before)
        if after and not (in_brackets or initial or end.start() + 1 in abbreviated):
            cuts.append(end.end())
    # Thai has no full stop. A space ends a sentence where the next words start with a subject of their own.
    cuts += [
        gap.end() for gap in _THAI_SPACE.finditer(text) if subjects(text[gap.end() :][:_OPENING].split()[0])
    ]
    cuts = sorted(set(cuts))
    return [text[start:end].strip() for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def _halves(sentence: str, subjects: Subjects) -> list[str]:
    """Two statements with only a comma between them: each opens with its own subject, and has a figure."""
    halves = re.split("[,;] |[，；]", sentence)
    opening = {subject for half in halves for subject in subjects(half[:_OPENING])[:1]}
    whole = all(re.search(r"\d", half) and half.count("(") == half.count(")") for half in halves)
    return (
        halves
        if len(halves) == len(opening) == 2 and whole and not is_for_guests_only(sentence)
        else [sentence]
    )


def _leans(sentence: str, before: str, subjects: Subjects) -> bool:
    """Whether it would make no sense alone."""
    if any_of("manual", "leaning").match(sentence) or before.endswith(("?", "？")) or sentence[0] == "(":
        return True
    if any_of("manual", "guests_only").search(sentence) and not re.search(r"\d", sentence):
        return not subjects(sentence) or is_for_guests_only(
            before
        )  # "Guests only." is about what came before.
    # "The code is 4471" and "Press 4471" need their door.
    if is_for_guests_only(sentence) or (len(_bare_figures(sentence)) == 1 and not subjects(sentence)):
        locks = any_of("manual", "locks")
        if locks.search(before) and not locks.search(sentence):
            return True
    if subjects(sentence) or _LABEL.match(sentence) or len(before + sentence) > _LONGEST_JOINED:
        return False
    only_details = "%" not in sentence and terms(sentence).keys() <= stems(table("manual")["details"])
    return only_details or bool(any_of("manual", "following").match(sentence))
