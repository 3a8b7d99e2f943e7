"""Long-term memory: notes, consolidation and recall."""
