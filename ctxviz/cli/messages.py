"""What a command says beside its result."""

import sys


def say(message: str) -> None:
    """On standard error, so that standard output holds only the table."""
    print(message, file=sys.stderr)
