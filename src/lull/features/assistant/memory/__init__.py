"""Long-term memory: storing notes and facts, and searching them."""
