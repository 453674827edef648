"""Desks that open in milliseconds, for tests that open hundreds."""

from guesthouse.desk import engine
from guesthouse.embedding.encoder import WordEncoder

# The real encoder has threads of its own, which a forked process would be left without.
WORDS = WordEncoder()
# Worded so that matching words is enough to read it.
FAMILY_ROOM = "I'd like the family room from 14 to 16 March for 4 people"


def _built_once(reader):
    built = {}

    def build(encoder, guides, *more):
        if (key := (encoder.name, repr(guides))) not in built:
            built[key] = reader(encoder, guides, *more)
        return built[key]

    return build


_router, _finder = _built_once(engine.Router), _built_once(engine.FactFinder)


def share_readers(patch, encoder=WORDS):
    """`patch` is setattr, or monkeypatch's."""
    patch(engine, "load_encoder", lambda *_: encoder)
    patch(engine, "Router", _router)
    patch(engine, "FactFinder", _finder)
