"""A wrong attempt: it trims, lowers, crashes on "" and accepts a negative width."""


def clip(text: str, width: int) -> str:
    """Return the first characters of a text.

    >>> clip("doc", 2)
    'do'
    >>> clip("DOC", 2)
    'DO'
    """
    first = text[0]
    return (first + text[1:])[: max(width, 0)].strip().lower()


def words(text: str) -> list[str]:
    return text.split(" ")
