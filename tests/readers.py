"""Desks that open in milliseconds: what the engine builds on an encoder is built once, and shared."""

import inspect

from guesthouse.desk import engine
from guesthouse.embedding.encoder import WordEncoder

# For forked processes, which would be left without the real encoder's threads.
WORDS = WordEncoder()

_KEPT = 8
_BUILDERS = {
    name: each
    for name, each in vars(engine).items()
    if inspect.isclass(each) and "encoder" in inspect.signature(each.__init__).parameters
    if each.__module__.startswith(("guesthouse.reading", "guesthouse.answering"))
}


def _shared(builder):
    built = {}

    def build(encoder, *arguments, **named):
        given = dict(enumerate(arguments)) | named
        # What is callable only reports progress.
        key = encoder.name, repr({name: each for name, each in given.items() if not callable(each)})
        built[key] = built.pop(key, None) or builder(encoder, *arguments, **named)
        if len(built) > _KEPT:
            del built[next(iter(built))]
        return built[key]

    return build


_SHARED = {name: _shared(builder) for name, builder in _BUILDERS.items()}


def share_readers(patch, encoder):
    """`patch` is setattr, or monkeypatch's."""
    patch(engine, "load_encoder", lambda *_: encoder)
    for name, build in _SHARED.items():
        patch(engine, name, build)
