"""Guests' conversations: writing in them, in the guest's language, reading them, and taking them over."""

from collections.abc import Iterator
from contextlib import contextmanager

from guesthouse.desk.home import Home
from guesthouse.desk.notices import record_lapses
from guesthouse.desk.queue import JobQueue
from guesthouse.desk.staff_translation import StaffTranslations
from guesthouse.desk.views import Profile, Queued, Turn
from guesthouse.domain.conversation import MAX_MESSAGE, Guest, Message, Role, accepted_name, accepted_text
from guesthouse.domain.errors import DeskError, StorageError
from guesthouse.domain.text import LANGUAGES, clean, one_line
from guesthouse.files.exports import conversation_markdown
from guesthouse.text.masking import mask_cards
from guesthouse.text.words import data_file

_SEARCHED, _KEPT = 10_000, 1300
_MESSAGES_READ = 30


def staff_name(by: str) -> str:
    return mask_cards(accepted_name(by, "member of staff"))


def staff_note(note: str) -> str:
    return mask_cards(accepted_text(note)) if note.strip() else ""


def message_job(role: Role, text: str, by: str | None = None) -> dict[str, object]:
    """Card numbers are masked here, before the text is first stored."""
    text = mask_cards(accepted_text(text))
    summary = f'{by} wrote "{one_line(text, 60)}"' if by else f'"{one_line(text, 70)}"'
    return {"incoming": {"role": role, "text": text} | ({"by": by} if by else {}), "summary": summary}


class Conversations:
    def __init__(self, home: Home, queue: JobQueue) -> None:
        self._home, self._queue, self._threads = home, queue, home.threads
        self._for_staff = StaffTranslations(home, queue)

    def guests(self) -> list[Guest]:
        return self._threads.guests.all()

    def guest(self, name: str) -> Guest:
        return self._home.guest(name)

    def start(self, name: str) -> Guest:
        """The guest of that name, who is added if new. Case does not matter."""
        return self._home.new_or_known_guest(name)

    def send(self, name: str, text: str) -> int:
        """Accepts a guest's message, at once and for good. Pass the number to `finish` for its turn."""
        job = message_job("guest", self._cut_if_urgent(text) if len(text) > MAX_MESSAGE else text)
        with self._numbers_if_unread(), self._home.db.transaction():
            record_lapses(self._home)  # A guest hears of a lapse before the answer that follows it.
            return self._threads.jobs.add(self.start(name).id, "message", job)

    def finish(self, name: str, number: int) -> Turn:
        with self._numbers_if_unread():
            return self._queue.finish(self.guest(name).id, number)

    def say(self, name: str, text: str) -> Turn:
        return self.finish(name, self.send(name, text))

    def send_as_staff(self, name: str, text: str, by: str) -> int:
        """Like `send`, for a member of staff."""
        guest = self.guest(name)
        return self._threads.jobs.add(guest.id, "message", message_job("staff", text, staff_name(by)))

    def language_warning(self, name: str, text: str) -> str | None:
        """What staff should know before they send this: that the guest has not used its language."""
        from guesthouse.text.languages import detect_language

        home, guest = self._home, self.guest(name)
        messages = home.threads.messages.at(home.branch(guest).tip, _MESSAGES_READ)
        theirs = [message for message in messages if message.role == "guest"]
        used = [language for message in theirs if (language := detect_language(message.text))]
        written = detect_language(text[:MAX_MESSAGE])
        if not used or written is None or written in used:
            return None
        translated = written in LANGUAGES and theirs[-1].english
        asked_for = written == _answered_in(home, guest) and (used[-1] in LANGUAGES or written != "en")
        if translated or asked_for:
            return None
        words = data_file("staff")["languages"]
        return str(words["warning"].format(guest=guest.name, used=words[used[-1]], written=words[written]))

    def say_as_staff(self, name: str, text: str, by: str) -> Turn:
        return self.finish(name, self.send_as_staff(name, text, by))

    def stop(self, name: str) -> bool:
        """Stops the model. The turn ends in the owner's own words."""
        return self._queue.stop(self.guest(name).id)

    def transcript(self, name: str, branch: str | None = None, limit: int | None = None) -> list[Message]:
        """Oldest first. With a limit, the last so many."""
        return self._threads.messages.at(self._home.branch(self.guest(name), branch).tip, limit)

    def ending_at(self, message: int | None, limit: int | None = None) -> list[Message]:
        """The conversation up to a message, such as a Step's."""
        return self._threads.messages.ending_at(message, limit)

    def export(self, name: str, branch: str | None = None) -> bytes:
        """As Markdown."""
        guest = self.guest(name)
        said = [
            (m.role, f"{m.text}\n{m.english_label}: {m.english}" if m.english else m.text, m.at)
            for m in self.transcript(name, branch)
        ]
        return conversation_markdown(guest.name, one_line(branch or guest.branch), said).encode()

    def with_queue(self, name: str, limit: int | None = None) -> tuple[list[Message], list[Queued]]:
        """The transcript, and the messages that wait for their turn. Each message is in one or the other.

        It is for a screen, so it asks for any Thai that is lacking, which a later call then finds.
        """
        guest = self.guest(name)
        while True:
            jobs, messages = self._threads.jobs.of_guest(guest.id), self.transcript(name, limit=limit)
            if jobs == self._threads.jobs.of_guest(guest.id):
                waiting = [job.details["incoming"] for job in jobs if "incoming" in job.details]
                self._for_staff.ask_for(messages)
                return messages, [Queued(each["role"], each["text"], each.get("by")) for each in waiting]

    def mark_read(self, name: str) -> None:
        if (guest := self.guest(name)).unread:
            self._threads.guests.mark_read(guest.id)

    def take_over(self, name: str, by: str) -> None:
        """Needs no lock: a running turn sees it, stops its model and sends nothing."""
        self._set_taken(name, staff_name(by), "Took the conversation over", by)

    def hand_back(self, name: str, by: str) -> None:
        if self.guest(name).taken_by is None:
            raise DeskError(f"Nobody has taken over the conversation with {self.guest(name).name}.")
        self._set_taken(name, None, "Handed the conversation back", by)

    def profile(self, name: str) -> Profile:
        return self._queue.engine.profile(self.guest(name).id)

    def set_profile(self, name: str, profile: Profile) -> None:
        if profile.language not in (None, *LANGUAGES):
            raise DeskError(
                f"The desk cannot reply in {profile.language!r}. Choose from {', '.join(LANGUAGES)}."
            )
        diets, allergies = (
            tuple(filter(None, (one_line(mask_cards(term), 40).casefold() for term in terms)))
            for terms in (profile.diets, profile.allergies)
        )
        self._queue.engine.set_profile(self.guest(name).id, Profile(profile.language, diets, allergies))

    def _cut_if_urgent(self, text: str) -> str:
        """A message that is too long is refused, unless either end of it tells of an emergency."""
        ends = clean(text if len(text) <= 2 * _SEARCHED else f"{text[:_SEARCHED]}\n{text[-_SEARCHED:]}")
        urgent = self._queue.engine.readers().embedded.alarming_words(ends)
        return text if urgent is None else f"{urgent[-_KEPT:]}\n[…] {ends[:_KEPT]} […] {ends[-_KEPT:]}"

    @contextmanager
    def _numbers_if_unread(self) -> Iterator[None]:
        """A message that the disk kept from its turn may have been an emergency, and nobody has read it."""
        try:
            yield
        except StorageError as error:
            numbers = self._home.house.emergency.items()
            listed = ", ".join(f"{who.replace('_', ' ')} {number}" for who, number in numbers)
            raise StorageError(f"{error} In an emergency, call: {listed}.") from error

    def _set_taken(self, name: str, holder: str | None, summary: str, by: str) -> None:
        with self._home.db.transaction():
            guest = self.guest(name)
            self._threads.guests.set_taken_by(guest.id, holder)
            self._home.ledger.entries.add(
                "takeover", f"guest {guest.id}", summary, by=staff_name(by), guest=guest.id
            )


def ready_replies(home: Home, guest: Guest) -> dict[str, str]:
    """By name, in the language that the desk answers this guest in."""
    return dict(data_file(f"phrases/{_answered_in(home, guest)}")["ready"])


def _answered_in(home: Home, guest: Guest) -> str:
    """Read from the last turn, since the guest's profile would need LangGraph."""
    turns = home.threads.history.turns_back(home.branch(guest).tip, 1)
    return str(home.threads.history.result(turns[0].id).get("language", "en")) if turns else "en"
