"""Has a chat model write questions that a manual's facts answer. Only the search reads them."""

import json
import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from guesthouse.desk.guides import GuideUpdate
from guesthouse.domain.errors import DeskError
from guesthouse.domain.text import one_line
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import ModelError, Prompt
from guesthouse.settings import Settings
from guesthouse.text.words import data_file, key_of

_MOST, _TOKENS = 2, 60
_SCHEMA = {
    "type": "object",
    "properties": {"asks": {"type": "array", "items": {"type": "string"}, "maxItems": _MOST}},
    "required": ["asks"],
}
_QUESTION = re.compile(r"[^\d]{4,120}[?？]")


def with_generated_questions(
    update: GuideUpdate, settings: Settings, should_stop: Callable[[], bool] = lambda: False
) -> GuideUpdate:
    """For each kept fact that has none. A fact for guests only is never shown to the model."""
    words = data_file("prompts")["asks"]
    system, examples = words["instructions"], tuple((fact, asks) for fact, asks in words["examples"])
    taken = {key_of(ask) for each in update.proposals for ask in each.fact.asks}
    with closing(ModelKeeper(settings.model, settings.ollama_host, lambda: (system, examples))) as keeper:
        keeper.look()
        if not keeper.name:
            raise DeskError(keeper.failure or "Suggesting questions needs a chat model. Go on without them.")
        for at, each in enumerate(update.proposals):
            if not each.keep or each.fact.asks or each.fact.guests_only:
                continue
            prompt = Prompt(system, each.text, _TOKENS, settings.model_seconds, _SCHEMA, examples)
            try:
                answer = keeper.complete(prompt, lambda _: None, should_stop).text
            except ModelError as error:
                raise DeskError(str(error)) from error
            # An ask outranks all else in a search, so it belongs to one fact.
            asks = tuple(ask for ask in _questions(answer) if key_of(ask) not in taken)
            taken.update(map(key_of, asks))
            update = update.with_proposal(at, replace(each, fact=replace(each.fact, asks=asks)))
    return update


def _questions(answer: str) -> list[str]:
    try:
        asks = [one_line(ask) for ask in json.loads(answer)["asks"][:_MOST]]
    except (ValueError, LookupError, TypeError):
        return []
    return list(dict.fromkeys(filter(_QUESTION.fullmatch, asks)))
