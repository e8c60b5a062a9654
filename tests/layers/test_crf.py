from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise, product

import pytest
import torch

from spacy_fgner.layers import crf_chain
from spacy_fgner.layers.crf import CRF
from spacy_fgner.tags.tagset import TagSet

LENGTHS = [3, 1, 4, 2, 4]


class RandomRules:
    """A tag set with no structure at all, in which one tag can follow nothing."""

    def __init__(self):
        generator = torch.Generator().manual_seed(0)
        self.legal = torch.rand(8, 6, generator=generator) < 0.5
        self.legal[:, 0], self.legal[:6, 5] = True, False

    def __len__(self):
        return 6

    def may_follow(self):
        return self.legal[:6].tolist()

    def may_start(self):
        return self.legal[6].tolist()

    def may_end(self):
        return self.legal[7].tolist()


TAGSETS = {
    "BILOU": TagSet.from_labels("ab"),
    "IOB2": TagSet(["B-a", "I-a", "B-b", "I-b"]),
    "random": RandomRules(),
}


def make_crf(tagset, learned, scale=1.0):
    torch.manual_seed(0)
    crf = CRF(tagset, learned=learned)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter, std=scale)
    return crf


def every_path(crf, scores):
    """All legal paths of one sequence, and their scores in float64."""
    starts, follows, ends = crf.tagset.may_start(), crf.tagset.may_follow(), crf.tagset.may_end()
    paths = torch.tensor(
        [
            path
            for path in product(range(len(starts)), repeat=len(scores))
            if starts[path[0]] and ends[path[-1]] and all(follows[a][b] for a, b in pairwise(path))
        ]
    )
    totals = scores.double()[torch.arange(len(scores)), paths].sum(1)
    if crf.learned:
        totals = totals + crf.start.double()[paths[:, 0]] + crf.end.double()[paths[:, -1]]
        totals = totals + crf.transitions.double()[paths[:, :-1], paths[:, 1:]].sum(1)
    return paths, totals


@pytest.mark.parametrize("scale", [1, 12, 1000])
@pytest.mark.parametrize("extra_allowed", [0, 0.4])
@pytest.mark.parametrize("learned", [False, True])
@pytest.mark.parametrize("name", TAGSETS)
def test_equals_brute_force(name, learned, extra_allowed, scale):
    crf = make_crf(TAGSETS[name], learned, scale)
    tags = len(crf.tagset)
    scores = (torch.randn(sum(LENGTHS), tags) * scale).requires_grad_()
    loss, best, marginals, allowed = 0, [], [], []
    for sequence in scores.split(LENGTHS):
        paths, totals = every_path(crf, sequence)
        hot = torch.nn.functional.one_hot(paths, tags).bool()
        mask = hot[torch.randint(len(paths), ())] | (torch.rand(sequence.shape) < extra_allowed)
        inside = (hot & mask).any(2).all(1)
        loss = loss + totals.logsumexp(0) - totals[inside].logsumexp(0)
        best += paths[totals.argmax()].tolist()
        marginals.append((totals.softmax(0)[:, None, None] * hot).sum(0).float())
        allowed.append(mask)

    found = crf.loss(scores, LENGTHS, torch.cat(allowed))
    assert found.item() == pytest.approx(loss.item(), rel=1e-5)
    inputs = [scores, *crf.parameters()]
    gradients = torch.autograd.grad(found / 2, inputs), torch.autograd.grad(loss / 2, inputs)
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=0)
    assert crf.decode(scores, LENGTHS).tolist() == best
    expected = torch.cat(marginals).detach()
    torch.testing.assert_close(crf.marginals(scores, LENGTHS), expected, atol=1e-4, rtol=0)
    decoded, chances = crf.decode_with_marginals(scores, LENGTHS)
    assert decoded.tolist() == best
    assert chances == pytest.approx(expected[range(len(best)), best].numpy(), abs=1e-4)


@pytest.mark.parametrize("name", TAGSETS)
def test_summing_by_blocks_equals_the_matrix_product(name, monkeypatch):
    crf = make_crf(TAGSETS[name], learned=False)
    scores = torch.randn(sum(LENGTHS), len(crf.tagset))
    dense = crf.marginals(scores, LENGTHS)
    monkeypatch.setattr(crf_chain.Steps, "DENSE_TAGS", 0)
    torch.testing.assert_close(crf.marginals(scores, LENGTHS), dense)


@pytest.mark.parametrize("learned", [False, True])
def test_result_depends_on_neither_batch_nor_thread(learned, monkeypatch):
    monkeypatch.setattr(crf_chain, "PACK_SEQUENCES", 16)
    monkeypatch.setattr(crf_chain, "JOIN_CELLS", 500)
    crf = make_crf(TagSet.from_labels("abcde"), learned)
    lengths = torch.randint(1, 40, (50,)).tolist()
    scores = torch.randn(sum(lengths), len(crf.tagset)) * 3
    scores[100] *= 1000
    with ThreadPoolExecutor(4) as pool:
        tags = pool.map(lambda part: crf.decode(part, [len(part)]), scores.split(lengths))
        marginals = pool.map(lambda part: crf.marginals(part, [len(part)]), scores.split(lengths))
    assert torch.equal(crf.decode(scores, lengths), torch.cat(list(tags)))
    torch.testing.assert_close(crf.marginals(scores, lengths), torch.cat(list(marginals)))


def test_a_long_run_keeps_small_differences():
    crf = make_crf(TagSet.from_labels("a"), learned=False)
    scores = torch.zeros(5000, 5)
    scores[:, 0], scores[:, 4] = 100, 100.01
    assert crf.decode(scores, [5000]).tolist() == [4] * 5000
    assert crf.marginals(scores, [5000])[-1, 4].item() == pytest.approx(0.5025, abs=1e-4)


@pytest.mark.parametrize("size", [1e20, float("inf")])
def test_a_path_is_legal_however_much_an_illegal_one_scores(size):
    crf = make_crf(TAGSETS["BILOU"], learned=False)
    scores = torch.full((4, 9), -size)
    scores[:, crf.tagset.ids["I-a"]] = size
    assert crf.decode(scores, [4]).tolist() in every_path(crf, scores)[0].tolist()
    torch.testing.assert_close(crf.marginals(scores, [4]).sum(1), torch.ones(4))


@pytest.mark.parametrize("learned", [False, True])
def test_no_sequences(learned):
    crf = make_crf(TAGSETS["BILOU"], learned)
    scores = torch.zeros(0, 9, requires_grad=True)
    loss = crf.loss(scores, [], scores.bool())
    loss.backward()
    assert loss.item() == 0
    assert crf.decode(scores, []).shape == (0,)
    assert crf.marginals(scores, []).shape == (0, 9)
    assert len(crf.state_dict()) == (3 if learned else 0)


@pytest.mark.parametrize("rows", [[["B-a"], ["L-b"]], [["O", "U-a"], ["L-a"]], [["O"], []]])
def test_allowed_tags_without_a_legal_path_are_refused(rows):
    crf = make_crf(TAGSETS["BILOU"], learned=True)
    allowed = torch.tensor([[tag in row for tag in crf.tagset.tags] for row in rows])
    with pytest.raises(ValueError, match="no legal path"):
        crf.loss(torch.zeros(2, 9), [2], allowed)
