"""A calendar. Adding one takes a password or a browser, so the cockpit and the command each have their own form."""

from lull.core.days import say_time
from lull.errors import BadInput
from lull.features.calendars.service import CalendarService
from lull.features.setup.steps.base import Answers, Finding, Host, SetupStep, listed
from lull.text import shorten


class CalendarStep(SetupStep):
    name = "calendar"
    title = "Your calendar"
    about = "Messages wait until your meeting is over. Lull only reads the calendar."
    action = "Read it again"

    def __init__(self, host: Host, calendars: CalendarService) -> None:
        super().__init__(host)
        self._calendars = calendars

    async def find(self) -> Finding:
        calendars = self._calendars
        if not calendars.configured:
            return Finding("to_do", "It works with Google, Outlook, iCloud, any CalDAV server, and .ics files.")
        if calendars.problems:
            return Finding("failed", " ".join(calendars.problems))
        if not calendars.are_all_read:
            return Finding("waiting", "Lull is reading it.")
        read = f"Read {listed([source.name for source in calendars.sources])}."
        if not (upcoming := calendars.upcoming(1)):
            return Finding("done", f"{read} It has no event in the next two weeks. Is it the right one?")
        start = say_time(upcoming[0].start, self._host.now(), self._host.settings.zone)
        return Finding("done", f"{read} Next: “{shorten(upcoming[0].title, 60) or '(no title)'}”, {start}.")

    async def run(self, answers: Answers) -> None:
        if not self._calendars.configured:
            raise BadInput("Add a calendar first")
        await self._calendars.scan()
