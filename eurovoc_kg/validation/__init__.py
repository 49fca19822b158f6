"""Whether the layers that we wrote are what the ontology and the shapes say they are."""
