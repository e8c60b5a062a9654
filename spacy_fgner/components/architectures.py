"""The encoders and heads that a config can name. Each imports its layer on use."""

from typing import Any

from spacy.util import registry


@registry.architectures("spacy_fgner.Transformer.v1")
def transformer(name: str = "FacebookAI/roberta-base", layer_decay: float = 1.0) -> Any:
    from ..layers.transformer import TransformerEncoder

    return TransformerEncoder(name=name, layer_decay=layer_decay)


@registry.architectures("spacy_fgner.SoftmaxHead.v1")
def softmax_head(factored: bool = True, dropout: float = 0.1) -> Any:
    from ..layers.heads import TagHead

    return TagHead(crf=False, factored=factored, dropout=dropout)


@registry.architectures("spacy_fgner.CRFHead.v1")
def crf_head(factored: bool = True, dropout: float = 0.1) -> Any:
    from ..layers.heads import TagHead

    return TagHead(crf=True, factored=factored, dropout=dropout)
