"""A module for each format. Each turns a file into documents, or says why it cannot."""
