"""Talking to a language model: within a budget, on the record, and with private text held back."""
