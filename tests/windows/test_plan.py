import random

import pytest
import spacy

from spacy_fgner.windows.batches import batch_by_pieces
from spacy_fgner.windows.plan import Ruler, document_windows, sentence_windows
from spacy_fgner.windows.words import Words


@pytest.mark.parametrize("seed", range(40))
def test_windows_fit_and_keep_each_word_once(seed):
    rng = random.Random(seed)
    length, size = rng.randint(1, 600), rng.randint(64, 200)
    sizes = [rng.choice([1, 1, 2, 16]) for _ in range(length)]
    ruler = Ruler(list(range(length)), sizes)
    starts = sorted({0, length, *rng.choices(range(length), k=rng.randint(0, 30))})
    for windows in (
        document_windows(ruler, starts, size, size // 10),
        sentence_windows(ruler, starts, [0, length], size),
    ):
        assert [w.words[i] for w in windows for i in w.kept] == list(range(length))
        assert all(w.pieces == sum(sizes[word] for word in w.words) <= size for w in windows)
        batches = list(batch_by_pieces(windows, 300))
        assert sorted(sum(batches, [])) == list(range(len(windows)))
        assert all(len(b) * max(windows[i].pieces for i in b) <= 300 for b in batches)


def test_words_breaks_and_guessed_sentences():
    words = Words.from_doc(spacy.blank("en")("Dr. No won 3.5 (twice.) Help! is on\nair\n \n北京。"))
    starts = words.sentence_starts()
    parts = [" ".join(words.texts[a:b]) for a, b in zip(starts, starts[1:], strict=False)]
    assert parts == ["Dr . No won 3 . 5 ( twice . )", "Help ! is on", "air", "北 京 。"]
    assert words.run_lengths() == [16, 3]


def test_a_run_of_stops_and_brackets_is_one_sentence_end():
    texts = ["Hi", *[".", ")"] * 100_000, "Ada"]
    words = Words(texts, list(range(len(texts))), [0, len(texts)], [])
    assert words.sentence_starts() == [0, len(texts) - 1, len(texts)]
