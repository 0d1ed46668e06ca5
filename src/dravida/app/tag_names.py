"""Tags in words that a visitor can read. Any other tag is shown as it is."""

_LANGUAGES = {"ta": "Tamil", "ml": "Malayalam", "kn": "Kannada", "te": "Telugu", "tcy": "Tulu", "en": "English"}

TAG_NAMES = {
    # Universal Dependencies
    "ADJ": "adjective",
    "ADP": "postposition",
    "ADV": "adverb",
    "AUX": "auxiliary",
    "CCONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "proper noun",
    "PUNCT": "punctuation",
    "SCONJ": "subordinator",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "unreadable",
    # Words' languages
    **_LANGUAGES,
    **{name.lower(): name for name in _LANGUAGES.values()},
    "univ": "symbol",
    "ne": "name",
    "acro": "acronym",
}
