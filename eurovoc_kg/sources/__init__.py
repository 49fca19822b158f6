"""Readers and downloads. Each reader yields `Document`s, and says what it left out."""
