"""Users' text, made safe to show."""


def printable(text: str) -> str:
    """Names come from files, so control characters must not reach the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
