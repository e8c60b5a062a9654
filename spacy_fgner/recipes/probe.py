"""Which layer of an encoder knows the entities: a linear probe on each, from one pass."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
import torch
import torch.nn.functional as F
from matplotlib.figure import Figure
from spacy.language import Language
from spacy.vocab import Vocab
from torch import Tensor

from ..annotations import all_entities
from ..components.encoder_tagger import EncoderTagger
from ..corpora.read import recorded_lang
from ..errors import InputError
from ..layers.crf import CRF
from ..layers.elmo import LanguageModel
from ..layers.transformer import TransformerEncoder
from ..output import whole
from ..runtime.device import pick_device, pick_precision
from ..runtime.load import load_pipeline
from ..scoring.pair import Pair
from ..scoring.report import Report
from ..tags.entity import Entity, outermost
from ..tags.tagset import TagSet
from ..training.readers import Corpus
from ..windows.batches import score_windows
from ..windows.decoding import decode_entities
from ..windows.plan import Ruler, sentence_windows
from ..windows.words import Words

Layered = TransformerEncoder | LanguageModel
_WINDOW = 256
_STEPS, _BATCH_WORDS = 400, 256


class LayerScore(NamedTuple):
    layer: int
    boundary_f: float
    typed_f: float


class _Encoded(NamedTuple):
    """vectors: [layers, words of all Docs, width]. gold: each Doc's entities, in words."""

    vectors: Tensor
    words: list[Words]
    gold: list[list[Entity]]


def probe(name: str, train: Path, dev: Path, max_words: int) -> list[LayerScore]:
    """Layer 0 is the embeddings. Each file gives a fixed random part of up to `max_words` words."""
    torch.manual_seed(0)
    encoder = _load_encoder(name, _blank(train).vocab)
    fitting, scoring = (_encode(encoder, path, max_words) for path in (train, dev))
    tagset = TagSet.from_labels({entity.label for own in fitting.gold for entity in own})
    pairs = zip(fitting.gold, fitting.words, strict=True)
    tags = torch.tensor([tag for own, words in pairs for tag in tagset.encode(own, len(words))])
    legal, results = CRF(tagset, learned=False), []
    for layer, (seen, unseen) in enumerate(zip(fitting.vectors, scoring.vectors, strict=True)):
        scores = _fit_and_apply(seen.float(), tags, len(tagset), unseen.float())
        found = decode_entities(legal, scores, scoring.words)
        figures = Report(
            Pair.of("", words.to_tokens(dict.fromkeys(gold, 1.0)), predicted)
            for words, gold, predicted in zip(scoring.words, scoring.gold, found, strict=True)
        ).scores()
        results.append(LayerScore(layer, figures["boundary_f"], figures["ents_f"]))
    return results


def plot(results: dict[str, Sequence[LayerScore]], path: Path) -> None:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, column, title in zip(panels, (1, 2), ("Boundary F1", "Typed F1"), strict=True):
        for name, rows in results.items():
            label = name.replace("$", r"\$")
            axes.plot([100 * row[column] for row in rows], marker="o", label=label)
        axes.set(title=title, xlabel="Layer", xticks=range(max(map(len, results.values()))))
        axes.grid(alpha=0.3)
    panels[1].legend()
    with whole(path) as draft:
        figure.savefig(draft, dpi=110)


def _blank(corpus: Path) -> Language:
    return spacy.blank(recorded_lang(corpus) or "xx")


def _load_encoder(name: str, vocab: Vocab) -> Layered:
    folder, encoder = Path(name), None
    if (folder / "config.cfg").is_file() or spacy.util.is_package(name):
        taggers = [p for _, p in load_pipeline(name).components if isinstance(p, EncoderTagger)]
        parts = (part for tagger in taggers for part in tagger.encoder.modules())
        encoder = next((part for part in parts if isinstance(part, Layered)), None)
        if encoder is None:
            raise InputError(f"{name}: has no fgner_tagger with a transformer or ELMo of its own")
        return encoder
    if weights := sorted(folder.glob("*weights.hdf5")):
        options = next(folder.glob("*options.json"), folder / "options.json")
        encoder = LanguageModel(options=str(options), weights=str(weights[0]))
    else:
        encoder = TransformerEncoder(name=name)
    encoder.vocab = vocab
    encoder.prepare(())
    encoder.use_precision(pick_precision(pick_device()))
    return encoder.to(pick_device()).eval()


@torch.no_grad()
def _encode(encoder: Layered, path: Path, max_words: int) -> _Encoded:
    examples = list(Corpus(path, max_words)(_blank(path)))
    words = [Words.from_doc(example.reference) for example in examples]
    gold = [
        outermost(own.from_tokens(all_entities(example.reference)))
        for example, own in zip(examples, words, strict=True)
    ]
    if not any(gold):
        raise InputError(f"{path}: holds no entities")
    size, windows = min(_WINDOW, encoder.max_pieces), []
    for own in words:
        ruler = Ruler(own.texts, encoder.sizes(own.texts))
        windows += sentence_windows(ruler, own.sentence_starts(), own.breaks, size)

    def all_layers(batch: Sequence[Sequence[str]]) -> Tensor:
        return torch.stack(encoder.layers(batch), dim=1).bfloat16().cpu()

    vectors = torch.cat(score_windows(all_layers, torch.nn.Identity(), windows, 1024))
    return _Encoded(vectors.transpose(0, 1), words, gold)


def _fit_and_apply(seen: Tensor, tags: Tensor, classes: int, unseen: Tensor) -> Tensor:
    """Logistic regression on standardized features, so that layers of any scale compare."""
    mean, spread = seen.mean(0), seen.std(0, correction=0) + 1e-4
    seen, linear = (seen - mean) / spread, torch.nn.Linear(seen.shape[1], classes)
    with torch.no_grad():
        linear.weight.zero_()
        linear.bias.copy_((tags.bincount(minlength=classes) + 0.5).log())
    optimizer = torch.optim.AdamW(linear.parameters(), lr=0.01, weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, _STEPS)
    for rows in torch.randint(len(seen), (_STEPS, _BATCH_WORDS)):
        optimizer.zero_grad()
        F.cross_entropy(linear(seen[rows]), tags[rows]).backward()
        optimizer.step()
        schedule.step()
    return linear((unseen - mean) / spread).detach()
