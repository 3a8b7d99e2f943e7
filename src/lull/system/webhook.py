"""The webhook call, for the hooks on state."""

from lull.system.http import call_webhook as call

__all__ = ["call"]
