"""Written by scripts/fit_seams.py. docs/timing.md says from what."""

from lull.core.timing.model import Model, Signs

FITTED = Model(
    bias=-2.186,
    weights=Signs(
        expected_overlap=2.246,
        goes_on=1.385,
        holds=-0.787,
        window_share=1.52,
        recent_overlap=1.491,
        long_overlap=0.774,
        variety=-0.414,
        from_work_app=0.293,
    ),
)
