"""The server behind `serve`: a SPARQL endpoint, two APIs and the workbench."""
