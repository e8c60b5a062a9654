"""A faster copy of a pipeline, which is written only if it scores nearly as well."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc

from ..components.encoder_tagger import EncoderTagger
from ..components.knowledge import Knowledge
from ..components.vote import Vote
from ..corpora.docs import to_doc
from ..corpora.read import read_records, require_lang
from ..corpora.record import Record
from ..errors import InputError
from ..runtime.load import load_pipeline
from ..training.augment import collect_mentions, lower_case, swap_mentions
from ..training.reshape import cut
from ..training.slimming import drop_layers, quantize, transformers_in
from ..windows.plan import Window
from .evaluate import try_pipeline
from .saving import check_output, save_pipeline
from .unlabelled import most_like, read_texts

# The shares of the layers that are tried, fastest first.
SHARES = (0.67, 0.83, 1.0)
_DOCUMENT_WORDS = 1000


def optimize(
    model: str,
    dev: Path,
    output: Path,
    *,
    texts: Sequence[Path] = (),
    words: int = 100_000,
    shares: Sequence[float] = SHARES,
    tolerance: float = 0.5,
    encoding: str = "utf-8",
) -> None:
    """`tolerance` is in points of F1. Each trial is printed as it ends, the original first."""
    check_output(output, "optimize", model)
    original = load_pipeline(model)
    parts = [part for _, x in _taggers(original) for part in transformers_in(x.encoder)]
    if not parts:
        raise InputError(f"{model}: has no fgner_tagger with a transformer of its own to optimize")
    if any(part.int8 for part in parts):
        raise InputError(f"{model}: is optimized already")
    require_lang(dev, original.lang)
    records = read_records(dev, lang=original.lang)
    judging = [part for record in records for part in cut(record, *[_DOCUMENT_WORDS] * 2)]
    # The faster model imitates the original on the text that it is fitted to, so that text
    # cannot also judge it.
    if texts:
        fitting = most_like(judging, lambda: read_texts(texts, encoding), words)
    elif len(judging) < 2:
        raise InputError(f"{dev}: is too small to be halved; give more text with --text")
    else:
        variants = _variants(judging[::2], words)
        fitting, judging = [to_doc(x, original.vocab).text for x in variants], judging[1::2]

    def judge(name: str, nlp: Language) -> float:
        list(nlp.pipe(fitting[:8]))  # Kernels are compiled at their first use.
        print(trial := try_pipeline(name, nlp, judging, dev), flush=True)
        return trial.f1

    before, losses = judge("original", original), []
    del original, parts
    for share in shares:
        nlp = load_pipeline(model)
        for owner, tagger in _taggers(nlp):
            windows = list(_windows(owner, tagger, fitting))
            drop_layers(tagger.encoder, tagger.head, windows, share, tagger.precision)
            quantize(tagger.encoder, windows)
        losses.append(before - judge(f"int8, {share:.0%} of the layers", nlp))
        if losses[-1] <= tolerance:
            return save_pipeline(nlp, output, "optimize")
    raise InputError(
        f"{model}: optimizing loses {min(losses):.2f} F1 at best, more than --tolerance "
        f"{tolerance}; nothing was written"
    )


def _taggers(nlp: Language) -> Iterator[tuple[Language, EncoderTagger]]:
    """Each tagger with the pipeline that holds it, those in a vote too."""
    for _, component in nlp.pipeline:
        if isinstance(component, EncoderTagger):
            yield nlp, component
        elif isinstance(component, Vote):
            yield from chain.from_iterable(map(_taggers, component.members))


def _windows(nlp: Language, tagger: EncoderTagger, texts: Iterable[str]) -> Iterator[Window]:
    docs: Iterable[Doc] = map(nlp.make_doc, texts)
    for _, component in nlp.pipeline:
        if isinstance(component, Knowledge):
            docs = component.pipe(docs)
    for doc in docs:
        words = tagger.read(doc)
        yield from tagger.windows(doc, words, words.sentence_starts())


def _variants(records: list[Record], words: int) -> Iterator[Record]:
    """The records, and then up to seven more rounds with other mentions or in lower case."""
    random, mentions = Random(0), collect_mentions(records)
    rounds = (swap_mentions(record, mentions, 0.5, random) for _ in range(7) for record in records)
    for record in chain(records, (lower_case(x) if random.random() < 0.1 else x for x in rounds)):
        yield record
        words -= len(record.words)
        if words <= 0:
            return
