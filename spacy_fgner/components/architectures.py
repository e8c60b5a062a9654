"""The encoders and heads that a config can name. Each imports its layer on use."""

from typing import Any

from spacy.util import registry


@registry.architectures("spacy_fgner.Transformer.v1")
def transformer(name: str = "auto", layer_decay: float = 1.0, capitals: bool = False) -> Any:
    from ..layers.transformer import TransformerEncoder

    return TransformerEncoder(name=name, layer_decay=layer_decay, capitals=capitals)


@registry.architectures("spacy_fgner.SoftmaxHead.v1")
def softmax_head(factored: bool = True, dropout: float = 0.1, rare: int = 0) -> Any:
    from ..layers.heads import TagHead

    return TagHead(crf=False, factored=factored, dropout=dropout, rare=rare)


@registry.architectures("spacy_fgner.CRFHead.v1")
def crf_head(
    factored: bool = True, dropout: float = 0.1, rare: int = 0, nested: bool = False
) -> Any:
    from ..layers.heads import TagHead

    return TagHead(crf=True, factored=factored, dropout=dropout, rare=rare, nested=nested)


@registry.architectures("spacy_fgner.Seq2SeqHead.v1")
def seq2seq_head(hidden: int = 256, embedding: int = 64, dropout: float = 0.1) -> Any:
    from ..layers.seq2seq import Seq2SeqHead

    return Seq2SeqHead(hidden=hidden, embedding=embedding, dropout=dropout)


@registry.architectures("spacy_fgner.BiLSTM.v1")
def bilstm(inner: Any, hidden: int, layers: int = 1, dropout: float = 0.0) -> Any:
    from ..layers.lstm import LSTMEncoder

    return LSTMEncoder(inner, hidden=hidden, layers=layers, dropout=dropout)


@registry.architectures("spacy_fgner.Concatenation.v1")
def concatenation(*parts: Any) -> Any:
    from ..layers.combine import Concatenation

    return Concatenation(*parts)


@registry.architectures("spacy_fgner.Frozen.v1")
def frozen(inner: Any) -> Any:
    from ..layers.combine import Frozen

    return Frozen(inner)


@registry.architectures("spacy_fgner.ELMo.v1")
def elmo(options: str | None, weights: str | None) -> Any:
    from ..layers.combine import Frozen, LayerMix
    from ..layers.elmo import LAYERS, LanguageModel

    return LayerMix(Frozen(LanguageModel(options=options, weights=weights)), layers=LAYERS)


@registry.architectures("spacy_fgner.StaticVectors.v1")
def static_vectors(missing: float = 0.1) -> Any:
    from ..layers.word_features import StaticVectors

    return StaticVectors(missing=missing)


@registry.architectures("spacy_fgner.Casing.v1")
def casing() -> Any:
    from ..layers.word_features import Casing

    return Casing()


@registry.architectures("spacy_fgner.CharacterCNN.v1")
def character_cnn(embedding: int = 30, filters: int = 30, size: int = 3) -> Any:
    from ..layers.word_features import CharacterCNN

    return CharacterCNN(embedding=embedding, filters=filters, size=size)


@registry.architectures("spacy_fgner.CharacterLSTM.v1")
def character_lstm(embedding: int = 25, hidden: int = 25) -> Any:
    from ..layers.word_features import CharacterLSTM

    return CharacterLSTM(embedding=embedding, hidden=hidden)
