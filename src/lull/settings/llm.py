"""Settings for the language model, the strategist and memory."""

from ipaddress import ip_address
from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, StringConstraints, model_validator

from lull import limits
from lull.settings.fields import DAY, MINUTE, Advanced, Duration, Interval, Section
from lull.settings.retention import YEAR, Retention

PrivateKind = Literal["titles", "screen", "events", "commits", "place", "energy", "traits", "tasks"]
Topic = PrivateKind
"""Its released name."""
TOPICS: tuple[PrivateKind, ...] = get_args(PrivateKind)

ModelName = Annotated[str, StringConstraints(strip_whitespace=True, max_length=limits.NAME_CHARS)]


def _server_address(typed: str) -> str:
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    if not url:
        return url
    parts = urlsplit(url)
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or parts.port == 0
        or " " in url
        or not url.isprintable()
    ):
        raise ValueError('write an address like "http://127.0.0.1:11434/v1"')
    if parts.username or parts.password or parts.query:
        raise ValueError("leave the key out of the address, and put it in LULL_LLM_API_KEY")
    return url


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback


class LlmSettings(Section):
    base_url: Annotated[str, AfterValidator(_server_address)] = ""
    """An OpenAI-compatible server, like `http://127.0.0.1:11434/v1`. Its key goes in `LULL_LLM_API_KEY`."""
    main_model: ModelName = ""
    """The model for chat, the briefing and the review. Left out, the cheap one does those too."""
    cheap_model: ModelName = ""
    """The model for unasked advice and for memory. Left out, the main one does those too."""
    embedding_model: ModelName = ""
    """A model at the server's `/embeddings`, to recall memories by meaning."""
    daily_calls: NonNegativeInt = 40
    """The most calls of any kind in a day, chat and failed calls included."""
    background_calls: Advanced[NonNegativeInt] = 20
    """The most calls a day that Lull makes by itself. The last two are kept for the briefing and the review."""
    share: tuple[PrivateKind, ...] = ()
    """What a model off this machine may see: titles, screen, events, commits, place, energy, traits, tasks."""
    remote: bool = False
    """Treat a loopback address as off this machine, as it is when it leads to a tunnel or a proxy."""
    timeout: Advanced[Interval] = 2 * MINUTE
    """How long one call may take."""
    narrative_wait: Advanced[Interval] = 30.0
    """How long the model may take over its few sentences in a briefing or a review."""
    reply_tokens: Advanced[PositiveInt] = 2000
    """The most tokens in one reply, a reasoning model's thinking included."""
    keep_sent: Duration = 7 * DAY
    """How long the text of each request and reply is kept for you to read."""

    @model_validator(mode="after")
    def _names_a_model(self) -> Self:
        if self.base_url and not (self.main_model or self.cheap_model):
            raise ValueError("main_model: name the model that the server at base_url should run")
        return self

    @property
    def main(self) -> str:
        return self.main_model or self.cheap_model

    @property
    def cheap(self) -> str:
        return self.cheap_model or self.main_model

    @property
    def is_local(self) -> bool:
        # Ollama on loopback passes models with these endings on to its own service.
        models = (self.main_model, self.cheap_model, self.embedding_model)
        passed_on = any(model.endswith(("-cloud", ":cloud")) for model in models)
        return is_loopback(self.base_url) and not self.remote and not passed_on

    @property
    def shared(self) -> frozenset[PrivateKind]:
        return frozenset(TOPICS if self.is_local else self.share)


class StrategistSettings(Section):
    proactivity_level: Annotated[int, Field(ge=1, le=5)] = 3
    """How readily the model offers advice unasked, from 1 (only to avert harm) to 5 (a coach)."""
    cooldown: Advanced[Duration] = DAY
    """How long the model leaves a topic alone once it has given advice on it."""
    daily_calls: Advanced[NonNegativeInt] = 14
    """The most calls a day in which the model looks for advice to give."""


class MemorySettings(Section):
    daily_calls: Advanced[NonNegativeInt] = 4
    """The most calls a day in which the model turns chat into memories."""
    embedding_folder: str = ""
    """A folder with an ONNX sentence model. Left out, the one that `lull memory embeddings` downloads."""
    keep_chat: Retention = YEAR
    """How long chat messages are kept. At least a day. Memories stay until you delete them."""
