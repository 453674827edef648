"""Starting a house of one's own, and checking it."""

import click

from guesthouse.cli.parsing import command, current_settings, json_option
from guesthouse.cli.printing import out, out_json, table
from guesthouse.desk import paperwork, shapes
from guesthouse.domain.errors import DeskError

_NEXT = """Next:
1. Edit house.toml: your rooms, rates and rules.
2. Rewrite or delete the files in guides. Until you do, guests are told the sample's made-up facts.
3. Run `guesthouse doctor` to check them.
4. Run `guesthouse import FILE --dry-run` to bring in your bookings."""


@command()
@json_option
def init(as_json: bool) -> None:
    """Copy the sample house's files into the home, to edit.

    It never overwrites a file, and adds no sample guests or bookings.
    """
    home = current_settings().home
    written = paperwork.start_house(home)
    if as_json:
        out_json({"home": str(home), "written": [str(path) for path in written]})
        return
    out(f"Wrote, in {home}:" if written else f"{home} already has every file, so nothing was changed.")
    for path in written:
        out(str(path.relative_to(home)), indent=2)
    out()
    out(_NEXT)


@command()
@json_option
def doctor(as_json: bool) -> None:
    """Check Ollama, the model, the encoder, the house and the database."""
    from guesthouse.desk.doctor import examine

    findings = examine(current_settings())
    if as_json:
        out_json(shapes.plain(findings))
    else:
        table((), ((each.status, each.check, each.detail) for each in findings))
    if broken := [each for each in findings if each.status == "broken"]:
        raise DeskError(f"The {broken[0].check} needs attention. {broken[0].detail}")


COMMANDS: tuple[click.Command, ...] = (init, doctor)
