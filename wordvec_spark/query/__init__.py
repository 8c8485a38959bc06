"""Reading a build: neighbours, explanations, exports. None of it needs Java."""
