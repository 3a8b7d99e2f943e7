"""An ONNX sentence model, run as a short-lived process because it takes 100 MB while loaded.

It reads `{"folder": ..., "texts": [...]}` from standard input, and prints a vector for each text.
"""

import json
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from lull.errors import LullError
from lull.settings.home import Home
from lull.settings.llm import MemorySettings

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"


def model_folder(home: Home, settings: MemorySettings) -> Path:
    return home.resolve(settings.embedding_folder) if settings.embedding_folder else home.data_dir / "embeddings"


def require_extra() -> None:
    if not all(find_spec(module) for module in ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")):
        raise LullError(f"Embeddings need more packages. Run: {_install_command()}")


def _install_command() -> str:
    """It names this Python and the packages, so it works for a clone, pipx and uv alike. uv installs no pip."""
    from importlib.metadata import requires

    wanted = (line.partition(";") for line in requires("lull-guardian") or ())
    packages = " ".join(f'"{package.strip()}"' for package, _, marker in wanted if "embeddings" in marker)
    python = subprocess.list2cmdline([sys.executable]) if sys.platform == "win32" else shlex.quote(sys.executable)
    return f"{python} -m pip install {packages}" if find_spec("pip") else f"uv pip install --python {python} {packages}"


def download(folder: Path) -> None:
    require_extra()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    for name in (WEIGHTS[0], TOKENIZER):  # The tokenizer comes last, as it marks the model as complete.
        try:
            hf_hub_download(REPOSITORY, name, local_dir=folder)
        except Exception as error:  # huggingface_hub raises its HTTP library's errors, which vary by version.
            raise LullError(f"Cannot download {REPOSITORY} from Hugging Face: {error}") from error


def embed(folder: Path, texts: list[str]) -> list[list[float]]:
    require_extra()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import numpy as np
    import onnxruntime
    import tokenizers

    weights = next((folder / name for name in WEIGHTS if (folder / name).exists()), None)
    if weights is None or not (folder / TOKENIZER).exists():
        raise LullError(f"{folder} needs {TOKENIZER} and one of {', '.join(WEIGHTS)}")
    tokenizer: Any = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
    if hasattr(tokenizer, "compile"):  # From tokenizers 1.0.
        tokenizer = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])

    def vector(text: str) -> list[float]:
        encoding = tokenizer.encode(text)
        ids = np.array([encoding.ids[: min(sum(encoding.attention_mask), 256)]], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, {wanted.name: given[wanted.name] for wanted in session.get_inputs()})[0]
        return [round(float(number), 4) for number in tokens[0].mean(axis=0)]

    return [vector(text) for text in texts]


if __name__ == "__main__":
    given = json.load(sys.stdin)
    try:
        json.dump(embed(Path(given["folder"]), given["texts"]), sys.stdout)
    except LullError as error:
        sys.exit(str(error))
