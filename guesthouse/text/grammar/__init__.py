"""The grammar of dates, lengths, parties, rooms and sums.

A message goes through two steps, and only the first knows any language:

    text      "from the 14th to 16 March"     "3月14号到16号"
    symbols   from the 14 th to 16 month3     month3 14 th to 16 th     tokens.py, data/words/fields.toml
    entities  from Day(14) to Day(16, 3)      Day(14, 3) to Day(16)     rules.py

Then stays.py, dates.py and amounts.py resolve the entities against today and what is already known.
"""
