"""Finds the terms of recent texts that the thesaurus lacks: new concepts and synonyms."""
