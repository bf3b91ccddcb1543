"""The error for input that cannot be used."""


class InputError(Exception):
    """A file or option cannot be used. The message names the file, the line and the cause."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        place = f"{source}, line {line}" if line else source
        super().__init__(cause if source is None else f"{place}: {cause}")


class Forbidden(InputError):
    """A proposed map breaks a rule for found maps."""
