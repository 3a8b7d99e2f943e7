"""What a job comes back with."""

from collections.abc import Sequence
from typing import NamedTuple

from lull.core.draft import Draft


class ModelJobResult(NamedTuple):
    drafts: Sequence[Draft]
    """Proposals for the gate."""
    result: str
    """One line for the list of jobs."""
    failed: bool = False
