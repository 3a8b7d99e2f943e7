"""Scheduled jobs, advice by rule, the briefing and the review."""
