"""Settings for coding agents."""

from lull.settings.fields import Section


class AgentSettings(Section):
    finished_to_phone: bool = False
    """Also send a finished run to the phone when you are at no desk. Its message then has urgency 4."""
    prompt_is_break: bool = True
    """Sending an agent a prompt is a break, as you then wait for it."""
