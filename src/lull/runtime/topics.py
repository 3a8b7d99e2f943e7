"""What a cockpit panel can depend on. Announcing a topic only makes open pages fetch those panels again."""

from enum import StrEnum, auto


class Topic(StrEnum):
    ACTIVITY = auto()
    AGENTS = auto()
    CALENDARS = auto()
    CHAT = auto()
    GIT = auto()
    GITHUB = auto()
    GOALS = auto()
    HEALTH = auto()
    JOBS = auto()
    KNOWLEDGE = auto()
    MEMORIES = auto()
    MESSAGES = auto()
    MINUTE = auto()
    """Each page announces this to itself, for text such as "5m ago"."""
    MODEL = auto()
    MODES = auto()
    PHONE = auto()
    PLAN = auto()
    PRESENTING = auto()
    """The user began or stopped presenting. Even panels that are out of sight are fetched again."""
    SESSIONS = auto()
    SETTINGS = auto()
    SETUP = auto()
    SOUL = auto()
    STATE = auto()
    TASKS = auto()
    TIMING = auto()
    TOKENS = auto()
