"""The pairs of signatures worth comparing, found without looking at all pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer

from faultatlas_classifier.signatures import Signature
from faultatlas_classifier.similarity import terms_of

_RAREST_TERMS = 5
_WINDOW = 16
_LEAST_COSINE = 0.15
_CHUNK = 200_000


def neighbours(signatures: Sequence[Signature]) -> NDArray[np.int64]:
    """Index pairs, shape (pairs, 2), that share one of their rarest terms and enough of the rest.

    A term that many share pairs each only with the next few in the given order, so there are O(n) pairs.
    """
    terms = [terms_of(signature) for signature in signatures]
    if not any(terms):
        return np.empty((0, 2), np.int64)
    vectors = TfidfVectorizer(analyzer=list, binary=True, use_idf=False, dtype=np.float32).fit_transform(terms)
    rows, columns = vectors.nonzero()
    counts = np.bincount(columns)[columns]
    rows, columns, counts = rows[counts > 1], columns[counts > 1], counts[counts > 1]
    by_rarity = np.lexsort((columns, counts, rows))
    rows, columns = rows[by_rarity], columns[by_rarity]
    rarest = np.arange(len(rows)) - np.searchsorted(rows, rows) < _RAREST_TERMS
    by_term = np.lexsort((rows[rarest], columns[rarest]))
    rows, columns = rows[rarest][by_term].astype(np.int64), columns[rarest][by_term]

    steps = ((step, columns[step:] == columns[:-step]) for step in range(1, _WINDOW + 1))
    codes = np.unique(np.concatenate([rows[:-step][same] * len(terms) + rows[step:][same] for step, same in steps]))
    pairs = np.column_stack(np.divmod(codes, len(terms)))
    near = [
        chunk[np.asarray(vectors[chunk[:, 0]].multiply(vectors[chunk[:, 1]]).sum(axis=1)).ravel() >= _LEAST_COSINE]
        for chunk in np.split(pairs, range(_CHUNK, len(pairs), _CHUNK))
    ]
    return np.concatenate(near)
