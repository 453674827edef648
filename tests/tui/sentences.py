"""Finds the English that the screen can show. `python -m tests.tui.sentences` lists what Thai lacks."""

import ast
import json
import re
from functools import cache
from pathlib import Path

import guesthouse
from guesthouse.domain.errors import DeskError
from guesthouse.text.words import data_file
from guesthouse.tui.language import EDGES, FIELD, NOT_WORDS
from guesthouse.tui.screens.base import error_message

PACKAGE = Path(guesthouse.__file__).parent
# Where the desk words its refusals, notices and summaries, less what only a command or a model reads.
_DESK = re.compile(r"(desk|domain|ledger|llm|store|embedding|files|graph)/")
_OFF_SCREEN = re.compile(
    r"desk/(api|backups|doctor|phones|upkeep|evaluation|importing|studio)|store/erasure|files/exports"
    r"|files/bookings/(?!download)|graph/(answers|translation|nodes/agent)"
)
_PHRASE = re.compile(r"^(\{\} )?[A-Z][a-z]+\b|^[A-Z]{4,}\b|[a-z]{2} [a-z{]|\} [a-z]{2}")
_SENTENCE = re.compile(r"(?=.*[a-z]{2} )[A-Z{`\"“].*\.( \{\})?")
_SELECTOR_OR_STYLE = re.compile(r"[#.]\w|.*(\$[a-z]|\bfor-)|(bold|dim|reverse|underline|italic)\b(?!d)")
_NOT_SHOWN = {"Esc", "Ctrl+", "JSON", "{} ms", "frame {}", "field {}", "bubble {}", "Composer"}
_FOR_A_MODEL = {"Say that you are ready."}
_TRANSLATING = {"tr", "worded", "aside"}


@cache
def needed():
    """Each key that a catalogue needs, with the file that it comes from."""
    found = {}
    staff = {name: table for name, table in data_file("staff").items() if name not in ("buttons", "phones")}
    for name, tables in ("screen/en", data_file("screen/en")), ("staff", staff):
        for each in _in_tables(tables):
            found.setdefault(FIELD.sub("{}", each), name)
    for path in sorted(PACKAGE.rglob("*.py")):
        name = path.relative_to(PACKAGE).as_posix()
        if name.startswith("tui/"):
            keys = _on_screen(ast.parse(path.read_text(encoding="utf-8")))
        elif _DESK.match(name) and not _OFF_SCREEN.match(name):
            keys = _from_desk(ast.parse(path.read_text(encoding="utf-8")))
        else:
            continue
        for key in keys:
            found.setdefault(key.strip(EDGES), name)
    return {
        key: name
        for key, name in found.items()
        if re.search("[A-Za-z]", key) and key not in _NOT_SHOWN | _FOR_A_MODEL
    }


def missing(language):
    sentences = data_file(f"screen/{language}")["sentences"]
    return {key: name for key, name in needed().items() if key not in sentences}


def _in_tables(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _in_tables([each for key, each in value.items() if key not in NOT_WORDS])
    elif isinstance(value, list):
        yield from (words for each in value for words in _in_tables(each))


def _on_screen(tree):
    """Whatever reads as words, and whatever is passed to be translated."""
    for key, around in _strings(tree):
        passed = any(isinstance(each, ast.Call) and _called(each) in _TRANSLATING for each in around[-2:])
        if (passed or _PHRASE.search(key.strip(EDGES))) and not _SELECTOR_OR_STYLE.match(key):
            yield key


def _from_desk(tree):
    """Whole sentences, as the screen words them, and summaries."""
    for key, around in _strings(tree):
        assigned = [ast.unparse(each.targets[0]) for each in around if isinstance(each, ast.Assign)]
        if _SENTENCE.fullmatch(key):
            yield error_message(
                DeskError(re.sub(r"\{\w+\}", "{}", key.replace("guesthouse {}", "guesthouse x")))
            )
        elif "summary" in assigned and _PHRASE.search(key):
            yield key


def _strings(node, around=()):
    """Each string with `{}` for its values, and the nodes around it. Docstrings and look-ups are left out."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Compare() | ast.MatchValue():
            return
        case ast.keyword("classes" | "id") | ast.Assign([ast.Name("AUTO_FOCUS" | "CSS" | "DEFAULT_CSS")]):
            return
        case ast.Call() if _called(node).startswith(
            ("query", "compile", "set_classes", "_words", "exclude")
        ) or "_log." in ast.unparse(node.func):
            return
        case ast.Call() if _called(node) == "frame":
            yield from _strings(node.args[0], around)
        case ast.Subscript():
            yield from _strings(node.value, around)
        case ast.Constant(str(words)):
            yield words, around
        case ast.JoinedStr():
            yield "".join(v.value if isinstance(v, ast.Constant) else "{}" for v in node.values), around
            for value in node.values:
                if isinstance(value, ast.FormattedValue):
                    yield from _strings(value.value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child, (*around, node))


def _called(call):
    return ast.unparse(call.func).rpartition(".")[2]


if __name__ == "__main__":
    last = None
    for key, name in missing("th").items():
        print(f"# {name}\n" * (name != last) + f'{json.dumps(key, ensure_ascii=False)} = ""')
        last = name
