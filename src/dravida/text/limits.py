"""The limit on a text, which every reader and model shares."""

MAX_CHARACTERS = 20_000
