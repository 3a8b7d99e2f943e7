"""Calling a language model, with daily limits, a log, and private text withheld."""
