"""Chat, memory, the strategist and the reports' narratives. All but notes need a language model."""
