"""Small encoders and corpora that several test files use."""

import itertools
import json
import random
import string
from pathlib import Path

import torch
from spacy import util
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_loop
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from spacy_fgner.recipes.ensemble import save_ensemble
from spacy_fgner.recipes.optimize import optimize

ROOT = Path(__file__).parent.parent
NAMES = {
    "person": ["Ada", "Bob", "Ada Mae Lovelace", "Nina Simone", "Jean-Luc Ponty"],
    "band": ["Queen", "Black Sabbath", "Godspeed You! Black Emperor"],
    "song": ["Oh! Darling", "Yesterday", "Stop. Go", "Why? Me"],
    "place": ["Paris", "New York"],
}
FILLER = "the a then left came and met heard in with later music was very good so it rained".split()  # noqa: SIM905
# Every component, and every kind of pipeline that is made of them.
KINDS = [
    *("tagger", "sentence", "cmv", "crf", "knowledge", "vote"),
    *("nested_crf", "nested_seq2seq", "shared_transformer", "optimized"),
]
SIZES = {
    "hidden_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 96,
}


def make_encoder(folder, model_type, **settings):
    """A random model of a real Hugging Face class, with a tokenizer that knows the toy words."""
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    letters = [*string.ascii_letters, *string.digits, *string.punctuation]
    known = [word for names in NAMES.values() for name in names for word in name.split()]
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    pieces = [*specials, *letters, *(f"##{x}" for x in letters), *FILLER, *known]
    vocab = {piece: number for number, piece in enumerate(dict.fromkeys(pieces))}
    tokenizer = Tokenizer(models.WordPiece(vocab, unk_token="[UNK]", max_input_chars_per_word=500))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    template = "$A [SEP] [CLS]" if model_type == "xlnet" else "[CLS] $A [SEP]"
    tokenizer.post_processor = processors.TemplateProcessing(
        template, special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
    )
    roles = ["pad_token", "unk_token", "cls_token", "sep_token", "mask_token"]
    named = dict(zip(roles, specials, strict=True))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named).save_pretrained(folder)
    sizes = {
        "xlnet": {"d_model": 48, "n_layer": 2, "n_head": 2, "d_inner": 96},
        "distilbert": {"dim": 48, "n_layers": 2, "n_heads": 2, "hidden_dim": 96},
    }.get(model_type, SIZES)
    ids = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    config = AutoConfig.for_model(model_type, vocab_size=len(vocab), **ids, **sizes, **settings)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder


def toy_corpus(path, documents, seed=0, names=NAMES):
    """Inline markup in which each name always has one type, so that any model can learn it."""
    rng = random.Random(seed)

    def sentence():
        parts = []
        for _ in range(rng.randint(1, 3)):
            label = rng.choice(list(names))
            parts += rng.choices(FILLER, k=rng.randint(bool(parts), 4))
            parts.append(f"[{rng.choice(names[label])}]({label})")
        return " ".join(parts + rng.choices(FILLER, k=rng.randint(0, 3))) + rng.choice([" .", ""])

    texts = ("\n".join(sentence() for _ in range(rng.randint(1, 5))) for _ in range(documents))
    path.write_text("\n\n".join(texts) + "\n")
    return path


def train(config, corpus, output=None, dev=None, **overrides):
    """What `spacy train configs/CONFIG.cfg` does; `vars__rate=1` stands for `--vars.rate 1`."""
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    overrides = {k: str(v) if isinstance(v, Path) else v for k, v in overrides.items()}
    paths = {"paths.train": str(corpus), "paths.dev": str(dev or corpus)}
    loaded = util.load_config(ROOT / "configs" / f"{config}.cfg", {**paths, **overrides})
    if output:
        output.mkdir(exist_ok=True)
    return train_loop(init_nlp(loaded), output)[0]


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def quick(encoder, epochs=20):
    """Overrides under which a tiny random encoder learns the toy corpus."""
    return {
        "vars__encoder": encoder,
        "vars__rate": 0.003,
        "vars__epochs": epochs,
        "vars__batch": 16,
        "components__fgner_tagger__fresh_rate": 2.0,
        "components__fgner_tagger__precision": "float32",
    }


def scored(doc):
    return {(s.start_char, s.end_char, s.label_): s._.confidence for s in doc.spans["entities"]}


def make_elmo(folder):
    """A tiny random biLM in the official form: the paths of its options and its weights."""
    import h5py

    filters, width, cells = [[1, 4], [2, 8]], 8, 12
    characters = {"activation": "relu", "filters": filters, "n_highway": 1}
    lstm = {"cell_clip": 3, "proj_clip": 3, "use_skip_connections": True, "n_layers": 2}
    options = {
        "char_cnn": {**characters, "embedding": {"dim": 4}, "max_characters_per_token": 50},
        "lstm": {**lstm, "projection_dim": width, "dim": cells},
    }
    shapes = {"char_embed": (261, 4), "CNN_proj/W_proj": (12, width), "CNN_proj/b_proj": (width,)}
    for number, (size, count) in enumerate(filters):
        shapes |= {f"CNN/W_cnn_{number}": (1, size, 4, count), f"CNN/b_cnn_{number}": (count,)}
    for name in ("carry", "transform"):
        shapes |= {f"CNN_high_0/W_{name}": (12, 12), f"CNN_high_0/b_{name}": (12,)}
    for direction, depth in itertools.product(range(2), range(2)):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{depth}/LSTMCell"
        shapes[f"{cell}/W_0"], shapes[f"{cell}/B"] = (2 * width, 4 * cells), (4 * cells,)
        shapes[f"{cell}/W_P_0"] = (cells, width)
    (folder / "options.json").write_text(json.dumps(options))
    torch.manual_seed(0)
    with h5py.File(folder / "weights.hdf5", "w") as file:
        for name, shape in shapes.items():
            file[name] = 0.3 * torch.randn(shape).numpy()
    return folder / "options.json", folder / "weights.hdf5"


def save_kind(kind, folder, saved, encoder, corpus, dev):
    """Write one of `KINDS` at `folder`. `saved` gives the folder of another kind."""
    if kind in ("sentence", "cmv"):
        context = {"components.fgner_tagger.context": "sentence"} if kind == "sentence" else {}
        nlp = util.load_model(saved("tagger"), config=context)
        if kind == "cmv":
            nlp.add_pipe("fgner_cmv")
        return nlp.to_disk(folder)
    if kind == "vote":
        return save_ensemble([str(saved(x)) for x in ("knowledge", "crf", "cmv")], folder)
    if kind == "optimized":
        return optimize(str(saved("tagger")), dev, folder, words=500, shares=[1], tolerance=5)
    settings = {} if kind == "crf" else quick(encoder, epochs=10)
    if kind in ("knowledge", "nested_crf", "nested_seq2seq"):
        # The encoder knows the names already, and the head all but a new decoder's part.
        settings |= {"paths__start": saved("tagger"), "vars__epochs": 1, "vars__rate": 1e-4}
        settings["components__fgner_tagger__window"] = 64
    if kind == "nested_seq2seq":
        # Without two names that start alike, which a tiny greedy decoder confuses.
        names = NAMES | {"person": [name for name in NAMES["person"] if "Mae" not in name]}
        corpus = dev = toy_corpus(folder.with_name("train.txt"), 60, names=names)
        settings |= {"vars__epochs": 8, "vars__rate": 0.0005, "vars__batch": 8}
        settings |= {"corpora__train__swap": 0.4, "components__fgner_tagger__head__dropout": 0.0}
        settings["components__fgner_tagger__fresh_rate"] = 20.0
        settings["components__fgner_tagger__head__hidden"] = 32
    if kind == "shared_transformer":
        settings["components__transformer__model__tokenizer_config"] = {"model_max_length": 512}
    if kind == "knowledge":
        settings["paths__knowledge"] = folder.with_name("glossary.csv")
        settings["paths__knowledge"].write_text("name,type\nQueen,music\nParis,good\n")
    train(kind, corpus, folder.with_name("run"), dev, **settings)
    return (folder.with_name("run") / "model-best").rename(folder)
