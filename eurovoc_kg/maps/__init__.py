"""Maps of a collection: its documents by subject, and the places that they mention."""
