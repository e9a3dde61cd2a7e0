"""How the classifier does on mistakes that it has no record of.

python -m tests.benchmarks.wording_holdout

The bundled wordings are the test set, with their names withheld. Each distinct wording counts once and most mistakes
have near-twins, so this is much harder than a tracker, where most reports repeat a wording.
"""

from collections import Counter, defaultdict

from faultatlas_classifier.clustering import SignatureClusterer
from faultatlas_classifier.evaluation import bcubed
from faultatlas_classifier.matcher import Matcher
from faultatlas_classifier.mistakes import known_wordings
from faultatlas_classifier.signatures import pooled
from faultatlas_miner.profiles import Profiles

profile = Profiles().get("paddle")
mistake = {signature.key: name for name, signature in known_wordings(profile)}
by_key = defaultdict(list)
for _, signature in known_wordings(profile):
    by_key[signature.key].append(signature)
signatures = [pooled(same) for same in by_key.values()]

groups = SignatureClusterer().fit(signatures).groups_
figures = bcubed(mistake, {signature.key: index for index, group in enumerate(groups) for signature in group})
print(f"{len(signatures)} wordings of {len(set(mistake.values()))} mistakes")
print("clustering: precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*figures))

outcomes = defaultdict(Counter)
for new in signatures:
    others = ((mistake[signature.key], signature) for signature in signatures if signature is not new)
    if match := Matcher(profile, others).match_signature(new):
        outcomes[match.sort][match.class_id == mistake[new.key]] += 1
for sort, counts in sorted(outcomes.items()):
    print(f"matching each against all others, {sort}: {counts[True]} of {counts.total()} right")
