"""The errors of a call to a model."""

from lull.errors import LullError

EMPTY_REPLY = "The model's reply was empty. If it is a reasoning model, raise llm.reply_tokens"


class ModelError(LullError):
    """No usable answer came."""


class NotCalled(ModelError):
    """Nothing was sent: there is no model, the day's calls are spent, or calls are paused."""

    http_status = 409


class ModelUnreachable(ModelError):
    """The server could not be reached, broke off, or took too long."""


class ReplyCutOff(ModelError):
    """The model was stopped, by the token limit or a content filter, before it had said anything usable."""


class ModelRefused(ModelError):
    """The server answered with an HTTP error."""

    def __init__(self, status: int, detail: str, retry_after: float | None = None) -> None:
        super().__init__(f"The model server answered {status}{f': {detail}' if detail else ''}")
        self.status = status
        self.detail = detail
        self.retry_after = retry_after
