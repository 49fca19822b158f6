"""The names inside a workspace folder."""

MANIFEST = "manifest.json"
OBJECTS = "objects"
GENERATIONS = "generations"
FINISHED = "finished"
