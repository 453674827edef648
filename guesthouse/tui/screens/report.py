"""The report. An unanswered question in it is taught by choosing it."""

from collections.abc import Iterator
from datetime import timedelta

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import OptionList

from guesthouse.desk.report import USUAL_DAYS, Report, ResponseTimes
from guesthouse.domain.house import House
from guesthouse.domain.text import one_line
from guesthouse.text.chart import bars
from guesthouse.tui.screens.base import Dialog, Session
from guesthouse.tui.screens.forms import Form, FormScreen
from guesthouse.tui.text import ACCENT, MUTED, WORDS, Row, Sheet, aside, labelled, text
from guesthouse.tui.widgets.controls import ActionButton, foot
from guesthouse.tui.widgets.staff import brief_day, span

_WORDS = WORDS["report"]
_PERIODS = (1, 7, USUAL_DAYS, 365)
_LABEL, _CHART_WIDTH = 12, 46


class ReportScreen(Dialog[None]):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._days = USUAL_DAYS
        self._report: Report | None = None

    def compose(self) -> ComposeResult:
        with self.frame(_WORDS["title"], "wide"):
            with VerticalScroll(classes="body", can_focus=False):
                yield Sheet(id="figures")
                yield OptionList(id="unanswered", compact=True)
            periods = (
                ActionButton(_WORDS["periods"][str(n)], f"period({n})", id=f"days-{n}") for n in _PERIODS
            )
            yield from foot(*periods)

    async def load(self) -> None:
        days = self._days
        report, house = await self.read(lambda: (self.desk.reports.of_last(days), self.desk.house))
        before, self._report, options = self._report, report, self.query_one(OptionList)
        first, last = (brief_day(day, report.last) for day in (report.first, report.last))
        self.query_one(".frame").border_title = text(_WORDS["title_for"].format(first=first, last=last))
        self.query_one("#figures", Sheet).show(_rows(report, house, 2 if self.has_class("-cramped") else 4))
        for each in _PERIODS:
            self.query_one(f"#days-{each}").set_class(each == days, "main")
        options.display = bool(report.unanswered)
        if before is None or before.unanswered != report.unanswered:
            lines = (text((f"{q.times:>3} × ", MUTED), one_line(q.question)) for q in report.unanswered)
            options.set_options(lines)
            options.highlighted = 0 if report.unanswered else None

    def action_period(self, days: int) -> None:
        self._days = days
        self.reload()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self._report is None:
            return
        question = one_line(self._report.unanswered[event.option_index].question)

        def teach(answer: str, guide: str) -> str:
            return self.desk.inbox.teach(guide, question, answer)

        names = sorted({"house", *(guide.name for guide in self.desk.house.guides)})
        facts = [(_WORDS["question"], question)]
        form = Form("teach_answer", teach, {"guide": "house"}, [(name, name) for name in names], facts)
        self.app.push_screen(FormScreen(self.session, form), lambda _: self.reload())


def _rows(report: Report, house: House, height: int) -> Iterator[Row]:
    counts = [(key, n) for key, n in report.messages.items() if n or key != "unrecorded"]
    yield _figure("messages", " · ".join(_WORDS["endings"][key].format(count=n) for key, n in counts))
    yield _figure("requests", _pace(report.requests))
    yield _figure("tickets", _pace(report.tickets))
    yield Row()
    yield _figure("occupancy", _WORDS["occupied"].format(percent=report.occupancy, rooms=report.rooms))
    yield from _chart([night.rooms for night in report.nights], report.rooms, "100%", height)
    sums = {name: house.money(getattr(report, name)) for name in ("takings", "unpaid", "refunds")}
    yield _figure("takings", _WORDS["taken"].format(**sums))
    best = max(night.takings for night in report.nights)
    yield from _chart([float(n.takings) for n in report.nights], float(best), house.money(best), height)
    yield Row()
    yield Row(text((_WORDS["unanswered"], ACCENT))) if report.unanswered else aside(_WORDS["all_answered"])


def _figure(label: str, words: str) -> Row:
    return labelled(_WORDS[label], words, _LABEL)


def _pace(pace: ResponseTimes) -> str:
    if pace.median_seconds is None or pace.longest_seconds is None:
        return str(_WORDS["no_pace"])
    usual, longest = (span(timedelta(seconds=each)) for each in (pace.median_seconds, pace.longest_seconds))
    return str(_WORDS["pace"].format(count=pace.count, median=usual, longest=longest))


def _chart(values: list[float], top: float, label: str, height: int) -> Iterator[Row]:
    for number, line in enumerate(bars(values, top, _CHART_WIDTH, height) if any(values) else ()):
        scale = "│" if number else f"│ {label}"
        yield labelled("", text(("│", MUTED), (line, "$text-secondary"), (scale, MUTED)), _LABEL)
