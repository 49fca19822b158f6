"""Validates the layers that eurovoc-kg wrote against the ontology and the SHACL shapes."""
