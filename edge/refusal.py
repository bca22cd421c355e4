"""The one error that users see."""


class Refusal(Exception):
    """Input that cannot be used. The message names the cause and, where there is one, the remedy."""
