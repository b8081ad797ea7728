"""The topics beyond the user's classes, by which a text is seen to be in none of them."""

from __future__ import annotations

from itertools import chain

import numpy as np
import scipy

from ..core.ragged import look_up
from ..lexicon import Lexicon
from ..lexicon.domains import background_of
from ..lexicon.relations import background_idf
from ..text.counts import TermCounter
from .classes import Subjects, rolled_up
from .table import DomainTable

TOPIC_DEPTH = 2  # the level of the hierarchy that has subjects such as sport, law and medicine
CLAIMED_SHARE = 0.7  # a seed claims each topic that it points to this strongly, beside its first


def other_topics(
    lexicon: Lexicon, domains: DomainTable, subjects: Subjects, by_domain: scipy.sparse.csr_array
) -> np.ndarray:
    """Domains by topics: the parts of the hierarchy that speak against all of the classes.

    The seed "car" claims transport as the domain would, so a text on cars is not off topic.
    `by_domain` is the evidence of each term for each domain.
    """
    is_general = domains.under @ (np.array(domains.names) == "factotum")
    topics = rolled_up(domains, TOPIC_DEPTH).members & ~is_general[:, None]
    is_taken = subjects.members.sum(axis=1) > 0
    if seeds := list(chain(*subjects.seeds)):
        counts, terms = TermCounter(lexicon.words).count(seeds, n_jobs=1)
        rarity = np.sqrt(look_up(background_idf(lexicon), terms.entries, 0))
        profiles = counts @ (rarity[:, None] * by_domain[terms.entries].toarray()) @ topics
        profiles /= np.sqrt(background_of(lexicon, by_domain) @ topics + 1e-6)
        is_claimed = profiles > CLAIMED_SHARE * profiles.max(axis=1, keepdims=True)
        is_taken |= topics @ is_claimed.any(axis=0)
    topics &= ~is_taken[:, None]
    return topics[:, topics.any(axis=0)]
