"""Checks what the desk needs, without opening it. Nothing is created, changed or downloaded."""

import os
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from guesthouse.desk.home import database_path, house_of, parse_time, refuse_if_half_restored
from guesthouse.domain.errors import DeskError, FileError
from guesthouse.domain.house import House
from guesthouse.embedding.encoder import encoder_is_cached
from guesthouse.files.house.folder import has_house, sample_name
from guesthouse.files.house.guides import GUIDES, read_guides, service_prices
from guesthouse.llm.choice import installed_models, is_none, server_url
from guesthouse.llm.keeper import ModelKeeper
from guesthouse.llm.model import ModelError, Prompt
from guesthouse.settings import SAMPLE_HOUSE, Settings
from guesthouse.store.sqlite import verify

Health = Literal["ok", "note", "broken"]
"""A note is about something that the desk runs without."""

_TRIAL = "Do as you are asked."


@dataclass(frozen=True)
class Finding:
    check: str
    status: Health
    detail: str


def examine(settings: Settings) -> list[Finding]:
    findings = list(_model(settings))
    for name, check in {"encoder": _encoder, "house": _house, "database": _database, "clock": _clock}.items():
        try:
            findings += [Finding(name, status, detail) for status, detail in check(settings)]
        except DeskError as error:
            problems = error.problems if isinstance(error, FileError) else ()
            findings += [Finding(name, "broken", problem) for problem in problems or [str(error)]]
    if settings.tracing_notice:
        findings.append(Finding("tracing", "note", settings.tracing_notice))
    return findings


def _model(settings: Settings) -> Iterator[Finding]:
    wanted, host = (settings.model or "").strip(), settings.ollama_host
    without = "Guests are answered in your own words."
    if is_none(wanted):
        yield Finding("ollama", "ok", "Not needed, so not contacted.")
        yield Finding("model", "ok", f"None, as asked. {without} Name one with --model or GUESTHOUSE_MODEL.")
        return
    missing: Health = "broken" if wanted else "note"
    try:
        installed = installed_models(host)
    except ModelError as error:
        yield Finding("ollama", "note", str(error))
        yield Finding("model", missing, f"{wanted or 'A model'} cannot be used without Ollama. {without}")
        return
    yield Finding("ollama", "ok", f"Answers at {server_url(host)}, with {len(installed)} chat model(s).")
    with closing(ModelKeeper(wanted, host, lambda: (_TRIAL, ()))) as keeper:
        try:
            speed = _try_out(keeper, settings.model_seconds)
        except ModelError as error:
            yield Finding("model", "broken" if keeper.name else missing, f"{error} {without}")
            return
        advice = keeper.notice or "Choose another with --model or GUESTHOUSE_MODEL."
        yield Finding("model", "note" if keeper.notice else "ok", f"{keeper.name} {speed}. {advice}")


def _try_out(keeper: ModelKeeper, seconds: float) -> str:
    began = time.monotonic()
    keeper.load()
    loaded = time.monotonic() - began
    said = keeper.complete(Prompt(_TRIAL, "Count to twenty.", 16, seconds), lambda _: None, lambda: False)
    return f"was ready in {loaded:.1f} s, and wrote {said.tokens_out / said.seconds:.1f} tokens a second"


def _encoder(settings: Settings) -> Iterator[tuple[Health, str]]:
    if encoder_is_cached(settings.cache):
        yield "ok", f"In {settings.cache}."
    else:
        absent = f"Not in {settings.cache} yet. Send a first message while online to download it."
        yield "note", f"{absent} Until then the desk matches words, and understands less."


def _house(settings: Settings) -> Iterator[tuple[Health, str]]:
    home = settings.home
    house = house_of(home, is_sample=not has_house(home))
    facts = sum(len(guide.facts) for guide in house.guides)
    size = f"{len(house.rooms)} room(s), and {facts} fact(s) in {len(house.guides)} guide(s)"
    found = f"{house.name}, in {home}: {size}."
    if not has_house(home):
        yield (
            "note",
            f"{home} has none, so the sample runs. Set yours up on the screen, or with `guesthouse init`.",
        )
    elif left := _sample_facts(house, home):
        where = ", ".join(f"{guide} ({count})" for guide, count in left.items())
        told = "Guests are told them as true" if house.name == sample_name() else "Guests are not told them"
        way = f"{told}. Rewrite or delete them in {home / GUIDES}."
        yield "note", f"{found} Still the sample's made-up facts: {where}. {way}"
    else:
        yield "ok", found


def _sample_facts(house: House, home: Path) -> Counter[str]:
    """How many facts of each guide still have the sample's words, in any language."""
    samples = read_guides(SAMPLE_HOUSE / GUIDES, service_prices(house), []).values()
    made_up = {words for guide in samples for fact in guide.facts for words in fact.text.values()}
    written = read_guides(home / GUIDES, service_prices(house), []).values()
    facts = (fact for guide in written for fact in guide.facts)
    return Counter(fact.guide for fact in facts if made_up.intersection(fact.text.values()))


def _database(settings: Settings) -> Iterator[tuple[Health, str]]:
    path = database_path(settings.home)
    nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
    folder = path.parent if nearest == path else nearest
    if not folder.is_dir() or not all(os.access(each, os.R_OK | os.W_OK) for each in (folder, nearest)):
        raise DeskError(
            f"{path} cannot be written. Check the permissions of {nearest}, "
            "or set GUESTHOUSE_HOME to a folder of your own."
        )
    refuse_if_half_restored(settings.home)
    if settings.database:
        from guesthouse.desk import shared_home

        state, notices = shared_home.examine(settings)
        yield "ok", state
        yield from (("note", notice) for notice in notices)
        return
    if nearest != path:
        yield "ok", f"None yet. {path} is made on first use."
        return
    yield "ok", f"{path} is sound, in format {verify(path, path)}."
    for each, mode in ((path.parent, "700"), (path, "600")):
        if os.name == "posix" and each.stat().st_mode & 0o077:
            yield "note", f"Other users may read {each}. Run `chmod {mode}` on it."


def _clock(settings: Settings) -> Iterator[tuple[Health, str]]:
    if parse_time(settings.now):
        yield "note", f"Fixed at {settings.now}. Unset GUESTHOUSE_NOW before real guests write."
