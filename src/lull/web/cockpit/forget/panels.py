"""Forgetting, under Settings."""

from lull.web.cockpit.parts import Panel

LEAD = "Erased from Lull's files for good. `lull export` and `lull backup` take your data out."

PARTS = [Panel("forget", "settings/privacy", "forget/forget.html", title="Forget", lead=LEAD, order=90)]
