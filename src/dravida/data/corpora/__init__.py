"""The registry of corpora."""

from dravida.data.corpora import comments, kuruntokai, samples, sentiment, shared_tasks, tagged_comments, tagging
from dravida.data.corpora.corpus import Corpus

CORPORA: dict[str, Corpus] = {
    corpus.source.name: corpus
    for module in (sentiment, shared_tasks, comments, tagging, tagged_comments, kuruntokai, samples)
    for corpus in module.CORPORA
}
