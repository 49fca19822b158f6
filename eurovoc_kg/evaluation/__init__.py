"""Scoring an indexer against the descriptors that people assigned."""
