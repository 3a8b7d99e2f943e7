"""All that needs a language model: chat, memory, the strategist and narratives."""
