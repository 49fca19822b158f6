"""Finding documents by their words, and concepts by their labels."""
