"""Languages, tokens, lemmas and terms."""
