"""Writing what users bring into a workspace: thesauri, documents, news and other RDF."""
