"""Advice by rule. Each rule is a function from the facts to the advice that holds at that moment."""
