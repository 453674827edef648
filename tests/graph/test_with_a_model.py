"""The graph against a scripted Ollama: whatever the model does, the guest is told only what is true."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from guesthouse.desk.views import Drafting
from tests.conftest import ANNA
from tests.fake_ollama import HTML, MISSING, MODEL, Reply
from tests.front_desk import approve, book, chat, said
from tests.graph.test_answers import COMPOUND

TAXI = "How much is a taxi from the airport?"
TAXI_TH = "แท็กซี่จากสนามบินราคาเท่าไหร่คะ"
FAITHFUL = "A taxi from the airport costs about ฿150 and takes 10-15 minutes."
INVENTED = "Take the metro from the airport for ฿45."
OWNERS_WORDS = "taxi counter"
MODEL_REPLY = FAITHFUL


@pytest.fixture
def desk(model_desk):
    return model_desk


@pytest.fixture
def stalled(desk, ollama):
    """Anna's turn, in the middle of a model call."""
    ollama.reply = Reply("A taxi", then="stall")
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(desk.conversations.say, ANNA, TAXI)
        ollama.wait_for_requests(1)
        yield turn
        ollama.release()


def test_a_faithful_draft_is_sent_and_was_streamed(desk):
    events = []
    desk.listen(events.append)
    turn = chat(desk, "Bo", TAXI)
    assert (turn.reply, turn.usage.model_calls) == (FAITHFUL, 1)
    assert [event.text for event in events if isinstance(event, Drafting)][-1] == FAITHFUL


def test_each_specialists_prompt_holds_only_its_own_slice(desk, ollama):
    ollama.reply = lambda request: request.user.splitlines()[-1].removeprefix("Facts: ")
    assert chat(desk, "Bo", COMPOUND).usage.model_calls == 2
    assert {("airport" in each.user, "eat" in each.user) for each in ollama.requests} == {
        (True, False),
        (False, True),
    }


def test_a_bad_draft_goes_back_twice_with_the_reason_and_then_the_owner_is_quoted(desk, ollama):
    drafts = iter([INVENTED, "The skytrain is ฿46.", "The tram is ฿47."])
    ollama.reply = lambda _: next(drafts)
    turn = chat(desk, "Bo", TAXI)
    (slice_,) = desk.timeline.snapshot("Bo").slices
    assert OWNERS_WORDS in turn.reply
    assert len(slice_.rejected) == turn.usage.model_calls == 3
    assert slice_.rejected[0][1] in ollama.requests[1].user
    assert "metro" not in str(said(desk, "Bo"))


def test_two_slices_that_find_the_same_fact_get_one_answer(desk, ollama):
    asks = [TAXI, "What does a taxi from the airport cost?"]
    drafts = iter([FAITHFUL, FAITHFUL.replace("A taxi", "The taxi")])
    ollama.reply = lambda _: next(drafts)
    assert chat(desk, "Bo", " ".join(asks)).reply.count("฿150") == 1


def test_a_mended_draft_is_sent(desk, ollama):
    drafts = iter([INVENTED, FAITHFUL])
    ollama.reply = lambda _: next(drafts)
    assert chat(desk, "Bo", TAXI).reply == FAITHFUL


def test_a_draft_goes_back_without_its_words_and_not_again_if_it_is_repeated(desk, ollama):
    ollama.reply = INVENTED
    assert chat(desk, "Bo", TAXI).usage.model_calls == 2
    assert "metro" not in ollama.requests[1].user


@pytest.mark.parametrize(
    "draft", [FAITHFUL, "ก " * 500, "แมวชอบทะเล ฿150"], ids=["English", "endless", "nonsense"]
)
def test_one_garbled_draft_stops_drafting_in_that_language_and_not_in_others(desk, ollama, draft):
    ollama.reply = draft
    assert [chat(desk, "Bo", TAXI_TH).usage.model_calls for _ in range(2)] == [1, 0]
    ollama.reply = FAITHFUL
    assert chat(desk, "Cy", TAXI).reply == FAITHFUL


def test_a_model_that_has_passed_in_a_language_gets_a_second_chance_in_it(desk, ollama):
    faithful = "แท็กซี่จากสนามบินราคาประมาณ ฿150 ค่ะ"
    drafts = iter([faithful, faithful.replace("150", "200"), faithful])
    ollama.reply = lambda _: next(drafts)
    assert [chat(desk, guest, TAXI_TH).reply for guest in ("Bo", "Cy")] == [faithful, faithful]


def test_drafting_stops_after_three_failed_answers_and_not_after_one(desk, ollama):
    ollama.reply = INVENTED
    assert [chat(desk, "Bo", TAXI).usage.model_calls > 0 for _ in range(4)] == [True, True, True, False]


@pytest.mark.parametrize(
    "messages",
    [["Is pad thai safe with a peanut allergy?"], ["I'm allergic to peanuts.", "What should we eat?"]],
)
def test_food_advice_that_meets_an_allergy_is_quoted_and_never_drafted(desk, ollama, messages):
    chat(desk, "Bo", *messages)
    assert [slice_.outcome for slice_ in desk.timeline.snapshot("Bo").slices] == ["quoted"]
    assert not [request for request in ollama.requests if not request.schema]


def test_the_warm_up_primes_all_that_comes_before_a_drafts_question(desk, ollama):
    desk.load()
    chat(desk, "Bo", TAXI)
    warm_up, draft = (request.body["messages"] for request in ollama.warm_ups + ollama.requests)
    assert warm_up[:-1] == draft[:-1]


def test_no_call_is_made_without_a_fact_or_for_rules_and_money(desk, ollama):
    chat(desk, "Bo", "Is there a ferry to the islands?", "Help, my friend can't breathe!")
    book(desk, "Bo")
    approve(desk, chat(desk, ANNA, "Please refund 2,000 baht").waiting[0])
    assert ollama.requests == []


@pytest.mark.parametrize(
    "failure", [Reply("A taxi", then="die"), Reply("A taxi", then="end"), Reply(then="stall"), MISSING, HTML]
)
def test_a_turn_finishes_without_a_model_that_fails_and_says_why(open_desk, ollama, failure):
    desk = open_desk(model=MODEL, ollama_host=ollama.host, model_seconds=0.5)
    ollama.reply = failure
    turn = desk.conversations.say("Bo", TAXI)
    assert OWNERS_WORDS in turn.reply
    assert turn.notices == [desk.status().model_notice]
    assert said(desk, "Bo") == [("guest", TAXI), ("assistant", turn.reply)]


def test_stopping_the_model_ends_the_turn_in_the_owners_words(desk, stalled):
    assert desk.conversations.stop(ANNA)
    assert OWNERS_WORDS in stalled.result(20).reply


def test_an_emergency_does_not_wait_for_a_model_call(open_desk, stalled):
    assert "1669" in chat(open_desk(), ANNA, "There's a fire in my room!").reply
    assert OWNERS_WORDS in stalled.result(20).reply


def test_the_rest_of_an_emergency_message_is_answered_without_the_model(desk, ollama):
    turn = chat(desk, "Bo", f"{TAXI} Also my friend has collapsed and is not breathing!")
    assert turn.reply.index("1669") < turn.reply.index(OWNERS_WORDS)
    assert ollama.requests == []


def test_a_takeover_silences_a_reply_in_flight(desk, open_desk, stalled):
    open_desk().conversations.take_over(ANNA, "Staff")
    assert stalled.result(20).reply == ""
    assert said(desk, ANNA) == [("guest", TAXI)]


def test_the_agent_follows_the_models_picks_and_its_answer_is_checked(desk, ollama):
    picks = iter(["read_bookings", "search_guides", "answer"])
    ollama.reply = lambda r: json.dumps({"tool": next(picks), "query": "market"}) if r.schema else INVENTED
    turn = chat(desk, ANNA, "Will the Sunday market be on while we're there?")
    (slice_,) = desk.timeline.snapshot(ANNA).slices
    assert [tool for tool, _ in slice_.tools] == ["read_bookings", "search_guides"]
    assert "GH-1041" in ollama.requests[1].user
    assert slice_.rejected
    assert "metro" not in turn.reply
    assert "doesn't fall" in turn.reply


def test_the_agent_can_price_the_nights_that_would_catch_the_market(desk, ollama):
    picks = iter(["search_guides", "check_availability", "answer"])
    ollama.reply = lambda r: json.dumps({"tool": next(picks), "query": ""}) if r.schema else INVENTED
    reply = chat(desk, ANNA, "Will the Sunday market be on while we're there?").reply
    assert "Friday 12 March to Monday 15 March (3 nights) we have one double room free, at ฿2,700" in reply


def test_an_agent_that_never_settles_is_cut_short_and_still_answers(desk, ollama):
    ollama.reply = json.dumps({"tool": "read_bookings", "query": "GH-1042"})
    turn = chat(desk, ANNA, "Will the Sunday market be on while we're there?")
    assert "Ratchadamnoen" in turn.reply
    assert "GH-1042" not in str(desk.timeline.snapshot(ANNA).slices[0].tools)
