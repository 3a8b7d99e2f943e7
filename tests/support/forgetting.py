"""Carries out the plans of single services."""


def carry_out(plan):
    for step in list(plan):
        step.erase()
