"""The workbench: a module for each part, with the template of the same name."""
