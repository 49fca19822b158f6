"""The workspace: layers, the store that indexes them, queries and export."""
