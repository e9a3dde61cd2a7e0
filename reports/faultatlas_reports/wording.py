"""Small pieces of the report's language."""


def count(number: int, noun: str) -> str:
    """`1 class`, `2 classes`, `1,200 issues`."""
    plural = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{plural}"
