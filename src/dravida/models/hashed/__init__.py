"""A small tagging network over hashed features of words. It runs on NumPy, and holds no text."""
