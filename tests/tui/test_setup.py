"""The set-up form, and the desk's change from the sample to the owner's house."""

from guesthouse.files.house.folder import has_house, load_house
from guesthouse.tui.screens.setup import SetupScreen
from tests.desk.test_setup import SEASIDE
from tests.tui.driving import at_desk


async def test_a_manuals_values_take_effect_only_once_seen_and_saved(desk, settings):
    async with at_desk(desk, (80, 24)) as user:
        await user.sees("Set up yours")
        assert user.box.has_focus
        user.app.push_screen(form := SetupScreen(user.app.session, SEASIDE + "\nA lost key costs €35.\n"))
        await user.sees("Casa Azul")
        await user.fill("#the-house-timezone", "Lisbo")
        await user.sees("Type the capital")
        await user.press("n")
        await user.until(lambda: "Type the capital" not in user.screen)
        for page in ("rooms", "seasons", "paying", "services", "cancelling", "emergency"):
            await form.action_save()
            assert (form.page, has_house(settings.home)) == (page, False)
        await user.click("#page-rooms")
        await user.sees("A lost key costs €35")
        await user.click("#page-channels")
        await user.click("#add-calendars")
        await user.until(lambda: form.query("#calendars TextInput"))
        room, address = form.query("#calendars TextInput")
        room.value, address.value = "7", "https://example.com/hush.ics"
        await user.sees("•••", "Emergency")
        assert "hush" not in user.screen
        await user.click("#save")
        await user.sees("The front desk of Casa Azul", "No guest has written yet")
        assert [each.room for each in load_house(settings.home).calendars] == ["7"]
        assert "Set up yours" not in user.screen and not user.app.session.desk.is_sample
        await user.until(lambda: user.front.view.status and user.front.progress is None)
