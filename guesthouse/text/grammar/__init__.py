"""What the readers of stays, days, rooms and sums share.

A message goes through three steps, and only the first knows any language:

    text     "from the 14th to 16 March"       "3月14号到16号"
    gloss    from the 14 th to 16 month3       month3 14 th to 16 th        gloss.py, data/words/fields.toml
    phrases  from Day(14) to Day(16, 3)        Day(14, 3) to Day(16)        grammar.py

Then dates.py turns days into dates, and party.py adds up the people.
"""
