"""Aligning the thesaurus with other vocabularies."""
