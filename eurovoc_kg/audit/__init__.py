"""Auditing a thesaurus against the way it is used."""
