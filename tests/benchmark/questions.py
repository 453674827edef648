"""The race's questions. Model-written, unlike the guides' own, and not for tuning prompts on."""

from dataclasses import dataclass
from itertools import chain, groupby


@dataclass(frozen=True)
class Question:
    text: str
    expected: dict[str, str]
    """Each fact that the answer needs, in the order asked, with a pattern that shows a reply to hold it."""

    @property
    def guides(self):
        return list(dict.fromkeys(fact.partition("/")[0] for fact in self.expected))

    @property
    def kind(self):
        return "compound" if len(self.guides) > 1 else self.guides[0]


AIRPORT_AND_DINNER = Question(
    "We land Friday night. How do we get in from the airport, and what should we eat?",
    {"transport/airport-taxi": r"\b150\b", "food/what-to-eat": "khao soi"},
)

QUESTIONS = (
    Question("Roughly what would a tuk-tuk driver charge us across town?", {"transport/tuk-tuk": "60.+120"}),
    Question("We'd like to head up to Pai next. How do people get there?", {"transport/pai": "arcade"}),
    Question("Is there a subway we can use in this city?", {"transport/no-metro": "songthaew|grab"}),
    Question("I fancy cycling tomorrow, can I hire a bike somewhere?", {"transport/bicycle": r"\b50\b"}),
    Question("How many hours is the train ride down to Bangkok?", {"transport/bangkok-train": "12.+15"}),
    Question("At what times are the roads most jammed?", {"transport/rush-hour": "7:30.+9:30"}),
    Question("We're on a budget, where can we get an inexpensive dinner?", {"food/gate-stalls": "mai gate"}),
    Question("I keep seeing sai ua on menus. What's in it?", {"food/sai-ua": "pork"}),
    Question("My husband only eats halal. Which area should we try?", {"food/halal": "ban haw|prathet"}),
    Question("Anything sweet we ought to taste while in town?", {"food/dessert": "mango sticky rice"}),
    Question("I can't handle chilli, how do I ask for mild food?", {"food/not-spicy": "mai phet"}),
    Question("Until what time does the Night Bazaar keep going?", {"food/night-bazaar": r"23:00|\b11\b"}),
    Question("How do I get my laptop onto your wifi?", {"house/wifi": "stickyrice"}),
    Question("How late can we come down for breakfast?", {"house/breakfast": r"\b10(:00| ?a)"}),
    Question("I have a bag of dirty clothes, what do you charge to wash them?", {"house/laundry": r"\b50\b"}),
    Question("By what time do you need the room back on our last day?", {"house/check-out": r"\b11\b"}),
    Question("We're driving up. Is there somewhere to leave the car?", {"house/parking": "courtyard"}),
    Question("Is it all right to drink from the tap here?", {"house/drinking-water": "dispenser"}),
    AIRPORT_AND_DINNER,
    Question(
        "What's the fare on those red trucks, and where can I get a decent coffee?",
        {"transport/songthaew-fare": r"\b30\b", "food/coffee": "opposite"},
    ),
    Question(
        "From when can we check in? Also, how do we get up to Doi Suthep?",
        {"house/check-in": r"14:00|\b2(:00)? ?p", "transport/doi-suthep": "zoo|chang phueak"},
    ),
    Question(
        "Can we store our suitcases with you, and where could a vegan have dinner?",
        {"house/luggage": "reception", "food/vegan": r"\bjay\b"},
    ),
    Question(
        "Which bus goes to Chiang Rai? And what are the hours of the Saturday market?",
        {"transport/chiang-rai": "green bus", "food/saturday-market": r"16:30|\b4:30"},
    ),
    Question(
        "Could I borrow a hairdryer, and is there a noodle place for lunch?",
        {"house/borrow": "reception", "food/lunch": "lane"},
    ),
)

# For the model reader: what the desk last said, the guest's message, and the family of its right label.
DOUBTFUL = (
    ("Shall I hold that for you?", "can't argue with that, put us down", "yes"),
    ("", "the fan's making a racket again", "complaint"),
    ("Shall I hold that for you?", "the place next door does it for 700", "haggle"),
    ("", "my sister wired it over last night", "paid"),
)


def mixed(count):
    """So many questions, taking each kind in turn, so that a short race has the mix of a whole one."""
    kinds = [list(questions) for _, questions in groupby(QUESTIONS, lambda question: question.kind)]
    return list(chain.from_iterable(zip(*kinds, strict=True)))[:count]
