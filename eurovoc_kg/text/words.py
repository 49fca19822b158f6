"""What counts as a word. Every other pattern for words is built from these two."""

import re

WORD = re.compile(r"[^\W_]+")
"""Letters and digits, in any script."""
LETTERS = re.compile(r"[^\W\d_]+")
"""Letters only."""
