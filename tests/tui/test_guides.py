"""Learning a manual on the screen, and the guides' list."""

from tests.tui.driving import at_desk


async def test_a_pasted_manual_is_reviewed_and_its_facts_can_then_be_changed(own_desk):
    def told():
        return [
            (fact.text["en"], fact.guests_only) for guide in own_desk.house.guides for fact in guide.facts
        ]

    async with at_desk(own_desk, (80, 24), loaded=False) as user:
        user.front.action_open("learn")
        await user.is_on("LearnScreen")
        await user.paste("No pool. Towels are [b]free[/b].\nGate code 7391.")
        await user.click("#read")
        await user.sees("3 new", "Towels are [b]free[/b].", "[guests only] Gate code", "made-up facts")
        await user.press("space")
        await user.click("#save")
        await user.is_on("SetupScreen")
        await user.close()
        assert told() == [("Towels are [b]free[/b].", False), ("Gate code 7391.", True)]

        user.front.action_open("guides")
        await user.sees("2 of 2 facts")
        await user.paste("gate")
        await user.sees("1 of 2 facts")
        await user.press("enter")
        await user.is_on("FactScreen")
        await user.paste("Side ")
        await user.click("#save")
        await user.is_on("GuidesScreen")
        await user.sees("Side Gate code")
        await user.click("#delete")
        await user.sees("Press Delete again")
        await user.click("#delete")
        await user.sees("0 of 1 facts")
        await user.click("#add")
        await user.is_on("FactScreen")
        await user.paste("The door code is 1122.")
        await user.click("#save")
        await user.until(lambda: told()[1:] == [("The door code is 1122.", True)])
