"""Where vectors come from: the model server if llm.embedding_model is set, or else a sentence model on disk."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lull.features.assistant.context import AssistantContext
from lull.features.assistant.llm.client import ModelClient
from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.assistant.memory import sentence_model
from lull.settings.llm import TOPICS
from lull.system.processes import run_module

TIMEOUT_SECONDS = 30


@dataclass(frozen=True, slots=True)
class Embedder:
    """A way to turn texts into vectors, and the private topics that it may be shown."""

    name: str
    """Vectors from different models cannot be compared."""
    batch: int
    disclosure: Disclosure
    embed: Callable[[Sequence[str]], Awaitable[list[list[float]]]]


def find_embedder(context: AssistantContext, model: ModelClient) -> Embedder | None:
    llm, memory = context.settings.llm, context.settings.memory
    if llm.base_url and llm.embedding_model:
        disclosure = model.disclosure()
        by_server = partial(model.embed, disclosure=disclosure, timeout=TIMEOUT_SECONDS)
        return Embedder(llm.embedding_model, 64, disclosure, by_server)
    folder = sentence_model.model_folder(context.home, memory)
    if memory.embedding_folder or (folder / sentence_model.TOKENIZER).exists():
        return Embedder(folder.name, 256, Disclosure(frozenset(TOPICS)), partial(_embed_in_subprocess, folder))
    return None


async def _embed_in_subprocess(folder: Path, texts: Sequence[str]) -> list[list[float]]:
    given = json.dumps({"folder": str(folder), "texts": texts}).encode()
    printed = await run_module(sentence_model.__name__, given, timeout=TIMEOUT_SECONDS, name="The sentence model")
    vectors: list[list[float]] = json.loads(printed)
    return vectors
