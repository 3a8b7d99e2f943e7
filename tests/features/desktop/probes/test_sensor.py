import asyncio
import itertools
import time

from lull.core.events import Observed
from lull.errors import LullError
from lull.features.desktop.probes.platforms import examine
from lull.features.desktop.probes.reading import Probe, ProbeReading
from lull.features.desktop.probes.sensor import DesktopSensor
from lull.settings.desktop import DesktopSettings
from tests.support.desktops import running
from tests.support.servers import soon


def steady(name, late=0.0, **seen):
    async def watch(every):
        await asyncio.sleep(late)
        while True:
            yield ProbeReading(**seen)
            await asyncio.sleep(every)

    return Probe(name, watch)


class Listener:
    def __init__(self):
        self.reports, self.problems = [], []
        settings = DesktopSettings(heartbeat=0.1)
        self.sensor = DesktopSensor(settings, self.reports.append, lambda *problem: self.problems.append(problem))

    def observed(self):
        return [report for report in self.reports if isinstance(report, Observed)]


async def test_the_first_report_waits_to_hear_of_a_lock_even_on_a_busy_machine():
    heard = Listener()
    probes = [steady("screen", last_input=time.monotonic()), steady("lock", late=2.5, locked=True)]
    async with running(heard.sensor.run(probes)):
        await soon(lambda: len(heard.observed()) > 2)
    assert all(report.locked for report in heard.observed())


async def test_a_probe_that_dies_loses_its_flag_and_recovers_while_the_others_go_on(caplog):
    endings = iter([LullError("start the sound server"), KeyError("bug")])

    async def microphone(every):
        if ending := next(endings, None):
            yield ProbeReading(microphone_users=(("Zoom",),))
            raise ending
        while True:
            yield ProbeReading()

    heard = Listener()
    async with running(heard.sensor.run([steady("screen", last_input=0.0), Probe("microphone", microphone)])):
        await soon(lambda: len(heard.problems) == 4)
    assert [problem for _, problem in heard.problems] == [
        "start the sound server",
        None,
        "it failed with KeyError('bug'). Please report that; Lull keeps trying.",
        None,
    ]
    calls = [in_call for in_call, _ in itertools.groupby(report.in_call for report in heard.observed())]
    assert calls == [True, False, True, False]
    assert "Traceback" in caplog.text


async def test_a_spinner_in_a_title_is_not_followed_frame_by_frame():
    async def spinning(every):
        for frame in itertools.count():
            yield ProbeReading(app="kitty", title=f"{frame} building", last_input=0.0)

    reports = []
    async with running(DesktopSensor(DesktopSettings(), reports.append, print).run([Probe("screen", spinning)])):
        await asyncio.sleep(1)
    assert 1 <= sum(isinstance(report, Observed) for report in reports) <= 5


async def test_without_a_desktop_the_examination_says_how_to_get_one(session):
    assert "lull sensor" in (await examine(DesktopSettings()))["desktop"]
