"""A collection as pictures: its documents by subject, and the places that they mention."""
