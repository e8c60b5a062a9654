"""A summary as pictures. A model has the same colour and marker in each."""

from collections.abc import Iterator
from io import BytesIO
from math import nan
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from .summary import SCORES, Summary, deviation

_MARKERS = "osD^vP*X<"
_MANY_CORPORA = 8


class Picture(NamedTuple):
    name: str
    caption: str
    png: bytes


def pictures(summary: Summary) -> Iterator[Picture]:
    drawings = []
    if summary.rows:
        drawings.append(("domains.png", f"{summary.f1_name} by corpus", _by_corpus))
    if summary.comparable():
        drawings.append(("boxes.png", "Scores over the corpora, a point for each", _boxes))
        drawings.append(("speed.png", f"{summary.f1_name} against speed", _against_speed))
    for name, caption, draw in drawings:
        buffer = BytesIO()
        # A dollar sign in a user's name is no formula.
        with rc_context({"text.parse_math": False}):
            draw(summary).savefig(buffer, format="png", dpi=110)
        yield Picture(name, caption, buffer.getvalue())


def _by_corpus(summary: Summary) -> Figure:
    corpora, key = summary.by_corpus(), summary.study.spec.score_key
    many = len(corpora) > _MANY_CORPORA
    figure = Figure(figsize=(min(6 + 0.4 * len(corpora), 14), 4 + many), layout="constrained")
    axes = figure.subplots()
    for number, model in enumerate(summary.models):
        rows = [own.get(model) for own in corpora.values()]
        # Side by side, so that no model's point hides another's.
        shift = 0 if many else 0.3 * ((number + 0.5) / len(summary.models) - 0.5)
        places = [place + shift for place in range(len(rows))]
        style: dict[str, Any] = _style(number) | {"markersize": 4 if many else 6}
        means = [row.f1 if row else nan for row in rows]
        spreads = [row and deviation(row.scores[key]) or 0 for row in rows]
        axes.errorbar(places, means, spreads, linewidth=1, **style)
        published = [row.published if row and row.published is not None else nan for row in rows]
        axes.plot(places, published, linestyle="", fillstyle="none", **style)
    axes.set_xticks(range(len(corpora)), list(corpora))
    for label in axes.get_xticklabels() if len(corpora) > 4 else ():
        label.set(rotation=60, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, len(corpora) - 0.5), ylabel=f"{summary.f1_name} on {summary.splits}")
    axes.grid(alpha=0.3)
    _legend(figure, summary, any(row.published is not None for row in summary.rows))
    return figure


def _boxes(summary: Summary) -> Figure:
    models = summary.models
    figure = Figure(figsize=(10, 1.2 + 0.45 * len(models)), layout="constrained")
    panels = figure.subplots(1, 3, sharex=True, sharey=True)
    for axes, key in zip(panels, (summary.study.spec.score_key, "ents_p", "ents_r"), strict=True):
        for number, model in enumerate(models):
            values = [fmean(rows[model].scores[key]) for rows in summary.comparable()]
            axes.boxplot(
                values,
                positions=[number],
                widths=0.6,
                orientation="horizontal",
                showfliers=False,
                medianprops={"color": "black"},
            )
            axes.plot(values, [number] * len(values), linestyle="", alpha=0.6, **_style(number))
        name = {"ents_p": "Precision", "ents_r": "Recall"}.get(key, SCORES[key])
        axes.set_xlabel(f"{name} on {summary.splits}")
        axes.grid(axis="x", alpha=0.3)
    panels[0].set_yticks(range(len(models)), models)
    panels[0].invert_yaxis()
    return figure


def _against_speed(summary: Summary) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    titles = {"words_per_second": "Tagging, words a second", "train_seconds": "Training, seconds"}
    for axes, (measure, title) in zip(panels, titles.items(), strict=True):
        for number, model in enumerate(summary.models):
            rows = [own[model] for own in summary.comparable()]
            speed = geometric_mean(getattr(row, measure) for row in rows)
            axes.plot(speed, fmean(row.f1 for row in rows), markersize=8, **_style(number))
        low, high = axes.dataLim.intervalx
        axes.set(xscale="log", xlim=(low / 3.2, high * 3.2), xlabel=f"{title} (geometric mean)")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if high < 100 * low else (1,)))
        axes.xaxis.set_major_formatter("{x:,.7g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(y=0.1)
        axes.grid(alpha=0.3)
    panels[0].set_ylabel(f"Mean {summary.f1_name} on {summary.splits}")
    _legend(figure, summary)
    return figure


def _style(number: int) -> dict[str, Any]:
    return {"color": f"C{number}", "marker": _MARKERS[number % len(_MARKERS)]}


def _legend(figure: Figure, summary: Summary, published: bool = False) -> None:
    keys = [(model, _style(number)) for number, model in enumerate(summary.models)]
    keys += [("hollow: published", _style(0) | {"color": "gray", "fillstyle": "none"})] * published
    handles = [Line2D([], [], linestyle="", **style) for _, style in keys]
    figure.legend(handles, [name for name, _ in keys], loc="outside right upper")
