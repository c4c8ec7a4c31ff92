"""The second ranking of passages."""

from aimemory.memory.recall import Match
from aimemory.memory.recall.reranking import rerank
from aimemory.memory.sources.holdings import stand_ins
from aimemory.memory.sources.records import Passage


def order(question, *texts):
    passages = stand_ins({id_: Passage(text, "a.md") for id_, text in enumerate(texts)})
    return [match.id for match in rerank(question, list(map(Match, passages)), passages)]


def test_a_passage_that_dwells_on_the_word_comes_first_and_the_index_keeps_its_turn():
    texts = ["Found by its meaning.", "A proxy, a port, a host.", "A proxy? Set proxy to a proxy."]
    assert order("which proxy?", *texts) == [2, 0, 1]


def test_without_a_shared_word_the_order_stays():
    assert order("and that?", "One.", "Two.", "Three.") == [0, 1, 2]
    assert order("anything") == []
