"""Months, weekdays and years as English, Thai and Chinese write them."""

from collections.abc import Mapping, Sequence
from datetime import date

_BUDDHIST_OFFSET = 543
_FIRST_BUDDHIST_YEAR = 2400

_MONTH_NAMES = {
    "en": "January February March April May June July August September October November December",
    "th": "มกราคม กุมภาพันธ์ มีนาคม เมษายน พฤษภาคม มิถุนายน กรกฎาคม สิงหาคม กันยายน ตุลาคม พฤศจิกายน ธันวาคม",
    "zh": "1月 2月 3月 4月 5月 6月 7月 8月 9月 10月 11月 12月",
}
_WEEKDAY_NAMES = {
    "en": "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
    "th": "วันจันทร์ วันอังคาร วันพุธ วันพฤหัสบดี วันศุกร์ วันเสาร์ วันอาทิตย์",
    "zh": "星期一 星期二 星期三 星期四 星期五 星期六 星期日",
}
# Without the year, then with it.
_DATE_FORMS = {
    "en": ("{weekday} {day} {month}", "{weekday} {day} {month} {year}"),
    "th": ("{weekday}ที่ {day} {month}", "{weekday}ที่ {day} {month} {buddhist_year}"),
    "zh": ("{month}{day}日（{weekday}）", "{year}年{month}{day}日（{weekday}）"),
}

_THAI_SHORT_MONTHS = "ม.ค. ก.พ. มี.ค. เม.ย. พ.ค. มิ.ย. ก.ค. ส.ค. ก.ย. ต.ค. พ.ย. ธ.ค."
_OTHER_MONTHS = (
    "jan feb mar apr may jun jul aug sep|sept oct nov dec",
    "มกรา กุมภา มีนา เมษา พฤษภา มิถุนา กรกฎา|กรกฏา|กรกฏาคม สิงหา กันยา ตุลา พฤศจิกา ธันวา",
    _THAI_SHORT_MONTHS,
    _THAI_SHORT_MONTHS.replace(". ", " ").removesuffix("."),
    _THAI_SHORT_MONTHS.replace(".", ""),
    "一月 二月 三月 四月 五月 六月 七月 八月 九月 十月 十一月 十二月",
)
_OTHER_WEEKDAYS = (
    "mon tue|tues wed|weds thu|thur|thurs fri sat sun",
    "จันทร์ อังคาร พุธ พฤหัสบดี|พฤหัส|วันพฤหัส ศุกร์ เสาร์ อาทิตย์",
    "จ. อ. พ. พฤ. ศ. ส. อา.",
    "จ อ พ พฤ ศ ส อา",
    *(
        " ".join(week + day for day in "一二三四五六") + f" {week}日|{week}天"
        for week in ("星期", "周", "週", "礼拜", "禮拜")
    ),
)


def _numbered(rows: Sequence[str], first: int) -> dict[str, int]:
    """Each row names every month or weekday in order, with "|" between the spellings of one."""
    return {
        spelling.casefold(): number
        for row in rows
        for number, spellings in enumerate(row.split(), first)
        for spelling in spellings.split("|")
    }


MONTHS: Mapping[str, int] = _numbered([*_MONTH_NAMES.values(), *_OTHER_MONTHS], 1)
"""Every casefolded spelling, with January as 1."""

WEEKDAYS: Mapping[str, int] = _numbered([*_WEEKDAY_NAMES.values(), *_OTHER_WEEKDAYS], 0)
"""Every casefolded spelling, with Monday as 0. The shortest are also parts of ordinary words."""


def common_era(year: int) -> int:
    """The year itself, or 2027 for the Buddhist era's 2570."""
    return year - _BUDDHIST_OFFSET if year >= _FIRST_BUDDHIST_YEAR else year


def spell_date(day: date, language: str, today: date) -> str:
    """Weekday and date in words, with the year unless it is today's. Thai years are Buddhist."""
    language = language if language in _DATE_FORMS else "en"
    return _DATE_FORMS[language][day.year != today.year].format(
        weekday=_WEEKDAY_NAMES[language].split()[day.weekday()],
        day=day.day,
        month=_MONTH_NAMES[language].split()[day.month - 1],
        year=day.year,
        buddhist_year=day.year + _BUDDHIST_OFFSET,
    )
