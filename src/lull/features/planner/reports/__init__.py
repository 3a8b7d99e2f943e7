"""The morning briefing and the evening review. Code writes every fact; a model only adds a narrative."""
