import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from guesthouse.domain.errors import DeskError
from guesthouse.llm.model import ModelError
from guesthouse.settings import LANGSMITH_SWITCHES, Settings
from tests.benchmark.channels import channels
from tests.benchmark.overhead import overhead
from tests.benchmark.postgres import postgres
from tests.benchmark.questions import QUESTIONS, mixed
from tests.benchmark.race import race
from tests.benchmark.report import print_targets
from tests.benchmark.rivals import PATIENCE
from tests.postgres import ADDRESS

_NOW = "2027-03-10T15:00"


@click.command()
@click.option("--model", help="An Ollama model. By default, the one that the desk would choose.")
@click.option(
    "--part", type=click.Choice(["race", "overhead", "channels", "postgres"]), help="Run only this part."
)
@click.option(
    "--questions",
    type=click.IntRange(1, len(QUESTIONS)),
    default=len(QUESTIONS),
    help="How many to race on. Each four hold one of every kind.",
)
@click.option("--size", type=click.IntRange(10), default=1000, help="Turns and guests in the large desks.")
@click.option("--guests", type=click.IntRange(3, 150), default=100, help="In the crowds. Five make a kill.")
@click.option("--verbose", is_flag=True, help="Print every answer in the race.")
def benchmark(model, part, questions, size, guests, verbose):
    """Race the desk against three simpler designs on one model, then measure it and its channels with none.

    It works on the sample house in a temporary folder. A missed target is printed, and is not an error.
    """
    # Questions for a benchmark belong in nobody's traces, and sending them would be timed too.
    os.environ.update(dict.fromkeys(LANGSMITH_SWITCHES, "false"))
    os.environ.pop("GUESTHOUSE_DATABASE", None)  # The programs that it starts would open the real one.
    settings = replace(Settings.from_environment(), now=_NOW, model_seconds=PATIENCE)
    with TemporaryDirectory(prefix="guesthouse-benchmark-") as scratch:
        try:
            if part in (None, "race"):
                racing = replace(settings, home=Path(scratch, "race"), model=model or settings.model)
                print_targets(race(racing, mixed(questions), verbose))
            if part in (None, "overhead"):
                print_targets(overhead(replace(settings, home=Path(scratch), model="none"), size))
            if part in (None, "channels"):
                quiet = replace(settings, home=Path(scratch, "channels"), model="none")
                print_targets(channels(quiet, guests, kills=guests // 5))
            if part == "postgres" or (part is None and ADDRESS):
                shared = replace(settings, home=Path(scratch, "postgres"), model="none")
                print_targets(postgres(shared, size // 10, guests, kills=guests // 5))
        except (DeskError, ModelError) as error:
            raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    benchmark()
