"""The messaging services: Telegram, LINE and WhatsApp. Each is on when its token is set."""

import asyncio

from guesthouse.desk.doctor import Finding
from guesthouse.domain.errors import DeskError
from guesthouse.serve.channel import ChannelError
from guesthouse.serve.services.base import MessagingService
from guesthouse.serve.services.line import Line
from guesthouse.serve.services.telegram import Telegram
from guesthouse.serve.services.whatsapp import WhatsApp
from guesthouse.settings import Account, Settings

_SERVICES: dict[str, type[MessagingService]] = {each.name: each for each in (Telegram, Line, WhatsApp)}


def switched_on(settings: Settings) -> list[MessagingService]:
    """Refuses one whose settings are incomplete."""
    return [_SERVICES[account.channel](account) for account in settings.accounts]


def examine(settings: Settings) -> list[Finding]:
    """Asks each service about its account, for `doctor`. No message is sent or taken."""
    return [finding for account in settings.accounts for finding in asyncio.run(_examine(account))]


async def _examine(account: Account) -> list[Finding]:
    findings = []
    try:
        service = _SERVICES[account.channel](account)
        async with service.client:
            async for status, detail in service.check():
                findings.append(Finding(account.channel, status, detail))
    except (DeskError, ChannelError) as error:
        findings.append(Finding(account.channel, "broken", str(error)))
    return findings
