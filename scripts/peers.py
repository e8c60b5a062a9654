"""Other ways to run one of our trained taggers: the transformers pipeline, and OpenVINO.

Each gives a function from a list of texts to their entities, in characters.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy
import torch

from spacy_fgner.tags.entity import Entity
from spacy_fgner.tags.schemes import tags_to_entities

WINDOW, BATCH_PIECES = 256, 1024
# With this module missing, OpenVINO sends no usage reports.
sys.modules["openvino_telemetry"] = None


def export(pipeline: Path, folder: Path) -> None:
    """The tagger's encoder and head as a Hugging Face token classifier, and as OpenVINO's graph."""
    import openvino
    import spacy
    from tokenizers import Tokenizer
    from transformers import AutoModelForTokenClassification, PreTrainedTokenizerFast

    from spacy_fgner.layers.transformer import quiet_transformers

    float32 = {"components.fgner_tagger.precision": "float32"}
    tagger = spacy.load(pipeline, config=float32).get_pipe("fgner_tagger")
    config, pieces = tagger.encoder.model.config, tagger.encoder.pieces
    config.id2label = dict(enumerate(tagger.tagset.tags))
    model = AutoModelForTokenClassification.from_config(config).eval()
    model.base_model.load_state_dict(tagger.encoder.model.state_dict())
    with torch.no_grad():
        bias = tagger.head(torch.zeros(1, config.hidden_size))
        model.classifier.weight.copy_((tagger.head(torch.eye(config.hidden_size)) - bias).T)
        model.classifier.bias.copy_(bias[0])
    inner = Tokenizer.from_str(pieces.settings["tokenizer"])
    padding = inner.id_to_token(pieces.padding)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=inner, pad_token=padding, model_max_length=WINDOW
    )
    with quiet_transformers():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        example = dict(tokenizer(["a b c", "a"], padding=True, return_tensors="pt"))
        example = {name: example[name] for name in ("input_ids", "attention_mask")}
        openvino.save_model(openvino.convert_model(model, example_input=example), folder / "ov.xml")


def transformers_pipeline(folder: Path):
    from transformers import pipeline

    from spacy_fgner.layers.transformer import quiet_transformers

    with quiet_transformers():
        tag = pipeline("ner", str(folder), aggregation_strategy="first", stride=WINDOW // 10)
    # It knows only B and I.
    config = tag.model.config
    config.id2label = {
        n: {"U": "B", "L": "I"}.get(x[0], x[0]) + x[1:] for n, x in config.id2label.items()
    }

    def run(texts: list[str]) -> list[list[Entity]]:
        found = tag([" " + text for text in texts], batch_size=1)
        return [
            [_trimmed(text, x["start"], x["end"], x["entity_group"]) for x in own]
            for text, own in zip(texts, found, strict=True)
        ]

    return run


def openvino_route(folder: Path):
    """bfloat16, batches sorted by length, windows without overlap, and each word's best tag."""
    import json

    import openvino
    from tokenizers import Tokenizer

    hints = {"INFERENCE_PRECISION_HINT": "bf16", "INFERENCE_NUM_THREADS": torch.get_num_threads()}
    model = openvino.Core().compile_model(folder / "ov.xml", "CPU", hints)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(WINDOW)
    names = json.loads((folder / "config.json").read_text())["id2label"]

    def run(texts: list[str]) -> list[list[Entity]]:
        encoded = tokenizer.encode_batch([" " + text for text in texts])
        windows = [(n, part) for n, own in enumerate(encoded) for part in (own, *own.overflowing)]
        windows.sort(key=lambda window: -len(window[1]))
        found: list[list[Entity]] = [[] for _ in texts]
        while windows:
            longest = len(windows[0][1])
            batch, windows = windows[: BATCH_PIECES // longest], windows[BATCH_PIECES // longest :]
            ids, mask = numpy.zeros((2, len(batch), longest), dtype="int64")
            for row, (_, part) in enumerate(batch):
                ids[row, : len(part)], mask[row, : len(part)] = part.ids, 1
            best = model({"input_ids": ids, "attention_mask": mask})[0].argmax(2).tolist()
            for (number, part), tags in zip(batch, best, strict=True):
                pieces = zip(part.word_ids, part.offsets, tags, strict=False)
                words = [
                    list(own) for word, own in groupby(pieces, lambda x: x[0]) if word is not None
                ]
                found[number] += [
                    _trimmed(texts[number], words[start][0][1][0], words[end - 1][-1][1][1], label)
                    for start, end, label in tags_to_entities([names[str(w[0][2])] for w in words])
                ]
        return found

    return run


def _trimmed(text: str, start: int, end: int, label: str) -> Entity:
    """From offsets in the text with a space before it."""
    return Entity(end - 1 - len((" " + text)[start:end].lstrip()), end - 1, label)


PEERS = {"transformers pipeline": transformers_pipeline, "OpenVINO bf16": openvino_route}
