"""The libraries that shape words. Another release of one may turn a word into another term."""

WORD_LIBRARIES = ("anyascii", "pystemmer", "simplemma")
