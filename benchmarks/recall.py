"""How often recall finds the memory that answers a question, and what a search costs among ten years of memories.

python benchmarks/recall.py [--model FOLDER]

Without a folder, the sentence model is downloaded to a temporary one.
"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

from lull.app import Lull
from lull.features.assistant.memory import sentence_model, vectors
from lull.features.assistant.memory import store as memories
from lull.runtime.clock import SystemClock
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

LABELLED = tomllib.loads(Path(__file__).with_name("recall_set.toml").read_text("utf-8"))
TEXTS = [*(memory["text"] for memory in LABELLED["memories"]), *LABELLED["distractors"]]
TEN_YEARS = 36_500


async def measure(model_folder: str) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder, "lull.db"))) as db:
        settings = Settings.model_validate({"memory": {"embedding_folder": model_folder}})
        assistant = Lull(Home.at(Path(folder)), settings, db, SystemClock()).assistant
        for text in random.Random(0).sample(TEXTS, len(TEXTS)):
            assistant.remember(text)
        method = "words and embeddings" if model_folder else "words alone"
        for kind in ("near", "far"):
            found = [(m["text"], await assistant.recall.search(m[kind], 4)) for m in LABELLED["memories"]]
            first, in_four = (sum(text in [m.text for m in best[:k]] for text, best in found) for k in (1, 4))
            print(f"{method:<21} {kind:<5} first: {first}/{len(found)}  in the first four: {in_four}/{len(found)}")

        fill(db, Path(model_folder).name)
        costs = []
        for memory in LABELLED["memories"][:10]:
            began = time.process_time()
            await assistant.recall.search(memory["near"], 4)
            costs.append(time.process_time() - began)
        print(
            f"{method:<21} among {TEN_YEARS:,}: {statistics.median(costs) * 1000:.0f} ms of the server's CPU a search"
        )


def fill(db: Database, model: str) -> None:
    chance = random.Random(0)
    with db.transaction():
        ids = [memories.add_memory(db, 0, chance.choice(TEXTS)).id for _ in range(TEN_YEARS)]
        packed = [vectors.pack([chance.gauss() for _ in range(384)]) for _ in range(500)]
        memories.save_vectors(db, model, [(memory_id, *chance.choice(packed)) for memory_id in ids])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path)
    given = parser.parse_args().model
    asyncio.run(measure(""))
    with tempfile.TemporaryDirectory() as folder:
        if not given:
            sentence_model.download(Path(folder))
        asyncio.run(measure(str(given.absolute() if given else folder)))


if __name__ == "__main__":
    main()
