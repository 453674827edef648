from contextlib import ExitStack

import pytest

from tests.serve.services import Line, Telegram, WhatsApp

NOI, LEK = 501, 502
"""Staff's Telegram ids."""


@pytest.fixture
def switch_on(monkeypatch):
    """Starts a stand-in and sets its variables. No call to it may have broken one of its rules."""
    with ExitStack() as running:

        def start(service):
            running.enter_context(service)
            running.callback(kept_the_rules, service)
            for variable, value in service.environment.items():
                monkeypatch.setenv(variable, value)
            return service

        yield start


def kept_the_rules(service):
    assert service.faults == []


@pytest.fixture
def telegram(switch_on):
    return switch_on(Telegram(staff=(NOI, LEK)))


@pytest.fixture
def line(switch_on):
    return switch_on(Line())


@pytest.fixture
def whatsapp(switch_on):
    return switch_on(WhatsApp())
