"""Assigning descriptors to documents."""
