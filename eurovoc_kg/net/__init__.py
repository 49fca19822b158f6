"""The one HTTP client, with retries, resumed downloads, SPARQL endpoints and uploads."""
