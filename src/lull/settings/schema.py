"""The whole of config.toml."""

from datetime import time
from functools import cached_property
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field

from lull.settings.agents import AgentSettings
from lull.settings.ambient import AmbientSettings, BridgeSettings
from lull.settings.desktop import DesktopSettings, PrivacySettings
from lull.settings.fields import DailyHours, Hours, Names, Section
from lull.settings.gate import BudgetSettings, GateSettings, SenderRule, StateSettings
from lull.settings.jobs import AdviceSettings, JobsSettings
from lull.settings.llm import LlmSettings, MemorySettings, StrategistSettings
from lull.settings.ocr import OcrSettings
from lull.settings.outbound import OnStateSettings, PhoneSettings
from lull.settings.retention import YEAR, Retention
from lull.settings.rules import TextRules
from lull.settings.sources import (
    ActivityWatchSettings,
    AppsSettings,
    CalendarSettings,
    GitHubSettings,
    GitSettings,
    TaskSettings,
)
from lull.settings.timing import TimingSettings
from lull.settings.weekdays import WEEKDAYS, Weekday


def known_zone(name: str) -> str:
    try:
        return ZoneInfo(name.strip()).key
    except (KeyError, ValueError, OSError):
        raise ValueError(f'{name!r} is not a time zone: write one like "Europe/Berlin"') from None


class RetentionSettings(Section):
    activity: Retention = YEAR
    """How long the timeline of states, apps and meetings is kept, such as `"6 months"`. At least a day."""
    messages: Retention = YEAR
    """How long messages are kept after they end. At least a day. Held ones are never removed."""


class Settings(Section):
    timezone: Annotated[str, AfterValidator(known_zone)] = "UTC"
    """Your time zone. Left out, it follows the system's."""
    quiet_hours: DailyHours = Hours(time(21), time(7))
    """When ordinary messages wait, as you wind down; `""` for never."""
    working_hours: DailyHours = Hours(time(9), time(17))
    """When you usually work."""
    working_days: tuple[Weekday, ...] = WEEKDAYS[:5]
    """The days on which you usually work."""
    me: Names = ()
    """Your email addresses, to find your own answer to an invitation."""
    break_through: Names = ()
    """Senders that nothing holds: no meeting, quiet hours, Focus mode or focus block."""
    allowed_hosts: Names = ()
    """Host names that the server answers to, besides localhost."""

    states: StateSettings = Field(default_factory=StateSettings)
    gate: GateSettings = Field(default_factory=GateSettings)
    budget: BudgetSettings = Field(default_factory=BudgetSettings)
    rules: TextRules = ()
    senders: dict[str, SenderRule] = Field(default_factory=dict)
    timing: TimingSettings = Field(default_factory=TimingSettings)
    calendars: tuple[CalendarSettings, ...] = ()
    tasks: TaskSettings = Field(default_factory=TaskSettings)
    git: GitSettings = Field(default_factory=GitSettings)
    agents: AgentSettings = Field(default_factory=AgentSettings)
    github: GitHubSettings = Field(default_factory=GitHubSettings)
    activitywatch: ActivityWatchSettings = Field(default_factory=ActivityWatchSettings)
    desktop: DesktopSettings = Field(default_factory=DesktopSettings)
    apps: AppsSettings = Field(default_factory=AppsSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    ocr: OcrSettings = Field(default_factory=OcrSettings)
    ambient: AmbientSettings = Field(default_factory=AmbientSettings)
    bridge: BridgeSettings = Field(default_factory=BridgeSettings)
    jobs: JobsSettings = Field(default_factory=JobsSettings)
    advice: AdviceSettings = Field(default_factory=AdviceSettings)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    strategist: StrategistSettings = Field(default_factory=StrategistSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    phone: PhoneSettings = Field(default_factory=PhoneSettings)
    on_state: tuple[OnStateSettings, ...] = ()
    retention: RetentionSettings = Field(default_factory=RetentionSettings)

    @property
    def retentions(self) -> dict[str, float]:
        """The durations that have a floor, by key."""
        return {
            "retention.activity": self.retention.activity,
            "retention.messages": self.retention.messages,
            "memory.keep_chat": self.memory.keep_chat,
        }

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)
