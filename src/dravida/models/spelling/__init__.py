"""Features of words' spellings, for the `crf` and `hashed` taggers, made and found with no Python strings."""
