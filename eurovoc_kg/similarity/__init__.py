"""How alike documents are."""
