"""The strategist, which may propose one piece of advice at a time."""
