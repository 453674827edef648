"""Which of the rows in data/priors.toml apply to a text, given the state of the conversation."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from guesthouse.reading.rooms import read_request, speaks_of_rooms
from guesthouse.reading.situation import Situation, family
from guesthouse.text.clauses import is_about_own_stay, is_question, size
from guesthouse.text.grammar.tokens import tokenize
from guesthouse.text.words import data_file

_ODDS = data_file("priors")


def priors(labels: Sequence[str], text: str, situation: Situation, *, in_doubt: bool) -> list[float]:
    """For each label. The guides are searched only for a text that is `in_doubt`, as that is slow."""
    tables = list(_tables(text, situation, in_doubt))
    return [sum(table.get(label, table.get(family(label), 0)) for table in tables) for label in labels]


def _tables(text: str, situation: Situation, in_doubt: bool) -> Iterator[Mapping[str, float]]:
    yield _ODDS["always"]
    yield _ODDS["after_question"].get(situation.asked or "none", {})
    yield _ODDS["during_errand"][situation.errand or "none"]
    yield from (_ODDS["waiting"].get(kind, {}) for kind in {*situation.waiting, situation.with_staff})
    if not situation.has_stay and not situation.names_booking:
        yield _ODDS["no_stay"]
    if not situation.desk_said:
        yield _ODDS["first_message"]
    if situation.last_question:
        yield _ODDS["after_an_answer"]
    wanted = read_request(text, situation)
    if not wanted.mentioned:
        yield _ODDS["no_details"]
    elif wanted.details.check_in and wanted.details.check_out:
        yield _ODDS["whole_dates"]
    if situation.has_stay and ("another", "room") in pairwise(tokenize(text)):
        yield _ODDS["another_room"]
    # "How about the dorm?" is a detail, though it asks.
    asks = is_question(text) and not (wanted.kinds and size(text) <= 4)
    if wanted.mentioned and situation.errand in ("new", "change") and not asks:
        yield _ODDS["details_for_the_errand"]
    if is_question(text) and is_about_own_stay(text):
        yield _ODDS["about_what_is_on"]
    if in_doubt and not wanted.details.check_in and situation.answering_guide(text):
        yield _ODDS["a_fact_answers"]
        if not speaks_of_rooms(text, situation.house.rooms):
            yield _ODDS["of_no_room"]
