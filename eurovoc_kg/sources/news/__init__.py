"""News monitoring: feeds, the pages that they announce, and how relevant each is."""
