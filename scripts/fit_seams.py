"""Fit the seam detector to ActivityWatch exports, one for each person.

python scripts/fit_seams.py alice.json bob.json.gz            # rewrites the model in src/
python scripts/fit_seams.py --to model.py alice.json bob.json.gz
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from lull.core.timing import fitted
from lull.core.timing.model import Model, Signs, went_on
from lull.core.vocabulary import State
from lull.errors import BadInput
from lull.replay.export import Recording, read_export
from lull.replay.player import Player
from lull.settings.schema import Settings

SETTINGS = Settings.model_validate({"timezone": "UTC", "quiet_hours": ""})
RIDGE = 0.002
FEWEST_LOOKS = 50


class Examples(NamedTuple):
    signs: list[Signs]
    went_on: list[float]


def collect(recording: Recording) -> Examples:
    """The signs at each look that the real engine scores, and what followed it."""
    player, scorer, examples = Player(recording, SETTINGS), recording.scorer(), Examples([], [])

    def listen(signs: Signs) -> float:
        now, state = player.engine.now, player.engine.situation.state
        if state in (State.AVAILABLE, State.DEEP_WORK) and scorer.was_at_desk(now):  # Only there do seams decide.
            examples.signs.append(signs)
            examples.went_on.append(went_on(scorer.overlap(now)))
        return 0.5

    player.engine.seams.risk = listen
    player.play()
    return examples


def fit(people: Sequence[Examples]) -> Model:
    signs = np.array([row for person in people for row in person.signs])
    if len(signs) < FEWEST_LOOKS:
        raise BadInput(f"the exports hold {len(signs)} moments to learn from, and it takes {FEWEST_LOOKS}")
    target = np.concatenate([person.went_on for person in people])
    # A long recording counts for more than a short one, but not in proportion.
    weight = np.array([len(person.signs) ** -0.5 for person in people for _ in person.signs])
    weight /= weight.sum()
    centre, scale = signs.mean(axis=0), signs.std(axis=0) + 1e-9
    # A target between 0 and 1 is one example of each class, weighted.
    regression = LogisticRegression(C=1 / RIDGE, tol=1e-8).fit(
        np.tile((signs - centre) / scale, (2, 1)),
        np.repeat([1, 0], len(signs)),
        sample_weight=np.concatenate([weight * target, weight * (1 - target)]),
    )
    weights = regression.coef_[0] / scale
    bias = regression.intercept_[0] - weights @ centre
    return Model(round(float(bias), 3), Signs(*(round(float(w), 3) for w in weights)))


def as_module(model: Model) -> str:
    weights = "".join(f"        {name}={weight},\n" for name, weight in model.weights._asdict().items())
    return (
        '"""Written by scripts/fit_seams.py. docs/timing.md says from what."""\n\n'
        "from lull.core.timing.model import Model, Signs\n\n"
        f"FITTED = Model(\n    bias={model.bias},\n    weights=Signs(\n{weights}    ),\n)\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", nargs="+", type=Path)
    parser.add_argument("--to", type=Path, default=Path(fitted.__file__), help="the module to write")
    arguments = parser.parse_args()
    try:
        people = [collect(read_export(path)) for path in arguments.exports]
        arguments.to.write_text(as_module(fit(people)))
    except BadInput as error:
        sys.exit(f"fit_seams: {error}")
    print(f"Fitted to {sum(len(person.signs) for person in people):,} moments, and wrote {arguments.to}")


if __name__ == "__main__":
    main()
