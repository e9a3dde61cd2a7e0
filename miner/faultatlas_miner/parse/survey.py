"""Finding out in one pass which of many words a text holds, so that the patterns that need them can be skipped."""

from collections.abc import Iterable

from ahocorasick_rs import AhoCorasick, Implementation


class Survey:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = list(dict.fromkeys(words))
        self._finder = AhoCorasick(self._words, implementation=Implementation.DFA)

    def __call__(self, text: str) -> dict[str, int]:
        """Where each word that occurs first stands."""
        words = self._words
        return {
            words[i]: start for i, start, _ in reversed(self._finder.find_matches_as_indexes(text, overlapping=True))
        }
