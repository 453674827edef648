import pytest

from guesthouse.reading.unwrap import unwrap
from tests.front_desk import chat, inbox

GUEST = "Ingrid Solheim"
ASKED = "Is there parking?"
WRAPPED = {
    "WhatsApp, iPhone": f"[04/03/2027, 18:22:05] Ingrid Solheim: {ASKED}",
    "WhatsApp, Android": f"3/4/27, 6:22 PM - Ingrid: {ASKED}",
    "WhatsApp, desktop": f"[18:22, 04/03/2027] +47 555 01 234: {ASKED}",
    "WhatsApp, both sides": f"[4/3/27, 18:20] Front desk: See you on 2 May\n[4/3/27, 18:22] Ingrid: {ASKED}",
    "LINE": f"2027.03.04 Thursday\n18:22 Ingrid Solheim {ASKED}",
    "LINE, exported": f"Thu, 04/03/2027\n18:22 Ingrid Solheim {ASKED}",
    "WeChat": f"周晓岚 2027/03/04 18:22\n{ASKED}",
    "Telegram": f"Ingrid Solheim, [04.03.2027 18:22]\n{ASKED}",
    "a name": f"Ingrid: {ASKED}",
    "mail headers": f"From: ingrid@example.org\nDate: 4 March 2027\nSubject: Refund\n\n{ASKED}",
    "quoted lines": f"> We can refund 250 baht.\n> Shall we cancel?\n{ASKED}",
    "a reply": f"{ASKED}\n\nOn Thu, 4 Mar 2027 at 09:10, Reception\nwrote:\nShall we cancel 2 May?",
    "a reply, Outlook": f"{ASKED}\n\nFrom: Reception\nSent: 4 March 2027\n\nShall we cancel 2 May?",
    "a reply, in Chinese": f"{ASKED}\n\n在 2027年3月4日，前台 写道：\n要取消吗？",
    "a sign-off": f"{ASKED}\n\nWarm regards,\nDr April Solheim\nFire Safety Office, 12 May Street",
    "a bare signature": f"{ASKED}\n\nIngrid Solheim\n+47 555 01 234",
    "a phone's footer": f"{ASKED}\nSent from my Pixel 9",
}


@pytest.mark.parametrize("form", WRAPPED)
def test_only_what_the_guest_just_said_is_left(form):
    assert unwrap(WRAPPED[form], GUEST) == ASKED


def test_each_of_the_guests_lines_is_kept_and_so_is_a_postscript():
    log = "[4/3/27, 18:22] Ingrid: A room, please\nfor 2\n[4/3/27, 18:23] Ingrid: from 6 June"
    assert unwrap(log, GUEST) == "A room, please\nfor 2\nfrom 6 June"
    assert unwrap("พฤ. 4/3/2570\n18:22 น้ำฝน มีห้องไหม\n18:23 น้ำฝน สองคน", GUEST) == "มีห้องไหม\nสองคน"
    assert unwrap(f"{ASKED}\nRegards,\nIngrid\nPS we have a van", GUEST) == f"{ASKED}\nPS we have a van"


@pytest.mark.parametrize(
    "text",
    [
        "Check-in: 14 April",
        "Check-in: 14 April\nCheck-out: 16 April\nGuests: 2",
        "From: 14 April\nTo: 16 April",
        "Date: 14 April\nNights: 2",
        "Question: is there parking?",
        "22:30 is when our bus gets in",
        "Arrival 22:30\nTwo of us",
        "14/04/2027\n2 nights",
        "入住：4月14日\n退房：4月16日",
        "เช็คอิน: 14 เมษายน",
        "We need a room.\nFamily Room",
        "Hello\nBest\nrate for a week in June?",
        "> nothing but a quoted line",
    ],
)
def test_what_only_looks_like_wrapping_survives(text):
    assert unwrap(text, GUEST) == text


def test_a_stamp_is_no_date_and_the_transcript_keeps_it(desk):
    pasted = "[12/03/2027, 08:15] Ingrid: I'd like a room for 2 people for 3 nights"
    stay = chat(desk, GUEST, pasted).stay
    assert (stay["check_in"], stay["nights"], stay["guests"]) == (None, 3, 2)
    assert desk.conversations.transcript(GUEST)[0].text == pasted


def test_a_quoted_line_or_a_signature_asks_for_nothing(desk):
    mail = "> Cancel our stay in May\nWhen is breakfast?\n\nRegards,\nIngrid\nFire and Ambulance Service"
    assert chat(desk, GUEST, mail).routes == ["house"]
    assert inbox(desk) == []
