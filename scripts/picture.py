"""Draws a few sentences as a pipeline tags them, on a card that suits a light or a dark page."""

from collections import defaultdict
from itertools import cycle
from pathlib import Path

import typer
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, PaddedBox, TextArea, VPacker
from spacy.tokens import Doc

from spacy_fgner.output import whole
from spacy_fgner.runtime.load import load_pipeline

SENTENCES = [
    "Mdou Moctar plays the electric guitar on his album Afrique Victime.",
    "Slowdive, a shoegaze band from Reading, opened with the song Alison.",
    "Aldous Harding flew from New Zealand to sing at the Green Man Festival.",
]


def words(text: str, size: float = 13, weight: str = "normal") -> TextArea:
    style = {"size": size, "weight": weight, "color": "#1c1e21", "parse_math": False}
    return TextArea(text, textprops=style)


def line(doc: Doc, colours: dict) -> HPacker:
    parts, done = [], 0
    for span in doc.ents:
        inner = HPacker(children=[words(span.text), words(span.label_, 8, "bold")], pad=0, sep=5)
        fill = {"facecolor": colours[span.label_], "linewidth": 0, "alpha": 0.7}
        parts += [words(doc.text[done : span.start_char])]
        parts += [PaddedBox(inner, pad=4, draw_frame=True, patch_attrs=fill)]
        done = span.end_char
    return HPacker(children=[*parts, words(doc.text[done:])], pad=0, sep=0)


def main(
    model: str,
    sentences: list[str] = typer.Argument(None),
    output: Path = Path("docs/figures/tagged.png"),
) -> None:
    colours: dict = defaultdict(cycle(colormaps["Set3"].colors).__next__)
    lines = [line(doc, colours) for doc in load_pipeline(model).pipe(sentences or SENTENCES)]
    figure = Figure(facecolor="#f6f8fa")
    card = VPacker(children=lines, pad=0, sep=12, align="left")
    place = {"bbox_to_anchor": (0.5, 0.5), "bbox_transform": figure.transFigure}
    figure.add_artist(AnchoredOffsetbox("center", child=card, frameon=False, **place))
    with whole(output) as draft:
        figure.savefig(draft, dpi=160, bbox_inches="tight", pad_inches=0.15)
    print(f"Wrote {output}")


if __name__ == "__main__":
    typer.run(main)
