"""Downloads a channel's calendar. Its address is a secret, so no error or log line repeats any of it."""

import logging
import re
import time

from guesthouse.domain.errors import FileError
from guesthouse.files.bookings.calendars import is_calendar, unfolded
from guesthouse.files.bookings.sheets import MOST_MEGABYTES
from guesthouse.files.disk import decode

DOWNLOAD = "The download"
_SECONDS = 20
_CHECK = "Check its address in house.toml."


def download_calendar(url: str) -> str:
    text = decode(unfolded(_fetch(re.sub("(?i)^webcal:", "https:", url))), DOWNLOAD)
    if not text.strip():
        raise FileError("The channel sent an empty file.")
    if not is_calendar(text):
        raise FileError(f"The channel sent a web page or another file, not a calendar. {_CHECK}")
    return text


def _fetch(url: str) -> bytes:
    import httpx

    logging.getLogger("httpx").setLevel(logging.WARNING)  # Below that, it logs each address.
    data, deadline = bytearray(), time.monotonic() + _SECONDS
    try:
        with httpx.stream("GET", url, timeout=_SECONDS, follow_redirects=True) as response:
            if not response.is_success:
                raise FileError(f"The channel answered with error {response.status_code}. {_CHECK}")
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MOST_MEGABYTES * 1024 * 1024:
                    raise FileError(f"The channel sent more than {MOST_MEGABYTES} MB. {_CHECK}")
                if time.monotonic() > deadline:
                    raise TimeoutError
    except (httpx.TimeoutException, TimeoutError):
        raise FileError(f"The channel took more than {_SECONDS} seconds to answer.") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
        raise FileError("The channel could not be reached. Check the connection and its address.") from None
    return bytes(data)
