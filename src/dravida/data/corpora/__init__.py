"""The registry of corpora."""

from dravida.data.corpora import kuruntokai, samples, sentiment, tagging
from dravida.data.corpora.corpus import Corpus

CORPORA: dict[str, Corpus] = {
    corpus.source.name: corpus for module in (sentiment, tagging, kuruntokai, samples) for corpus in module.CORPORA
}
