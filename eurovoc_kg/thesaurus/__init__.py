"""The in-memory view of a SKOS vocabulary."""
