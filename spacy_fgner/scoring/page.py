"""A report as one HTML page."""

from html import escape
from typing import Any

from .markup import PAGE_END, captioned, page_start
from .report import NO_TYPE, Excerpt, Report
from .tables import Table, summary, tables


def render_page(title: str, report: Report, scores: dict[str, Any]) -> str:
    sections = {name: section(name, table) for name, table in tables(scores).items()}
    types = sections.pop("Types")
    return "\n".join(
        [
            page_start(title),
            f"<p>{summary(scores)}</p>",
            f'<div class="row">{"".join(sections.values())}</div>',
            types,
            "<h2>Confusion matrix</h2>",
            "<p>Rows are gold types, columns are predicted types. "
            "(none) means that the other side has no entity with these boundaries.</p>",
            _matrix(report, [*scores["ents_per_type"], NO_TYPE]),
            "<h2>Errors in their sentences</h2>",
            *(_mistakes(kind, report.mistakes[kind], x) for kind, x in report.excerpts.items()),
            PAGE_END,
        ]
    )


def section(title: str, table: Table) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in table)
    head = "<th>" + "<th>".join(header)
    body = "".join(f"<tr><th>{name}<td>{'<td>'.join(cells)}\n" for name, *cells in rows)
    return f'<section class="scroll"><h2>{title}</h2><table><tr>{head}\n{body}</table></section>'


def _matrix(report: Report, labels: list[str]) -> str:
    names = [escape(label or "(none)") for label in labels]
    rows = []
    for gold, name in zip(labels, names, strict=True):
        counts = [report.confusion[gold, predicted] for predicted in labels]
        total = sum(counts)
        cells = (
            _cell(count, total, right=predicted == gold)
            for predicted, count in zip(labels, counts, strict=True)
        )
        rows.append(f"<tr><th>{name}{''.join(cells)}\n")
    head = f"<thead><tr><th><td>{'<td>'.join(names)}</thead>"
    return f'<div class="scroll"><table class="matrix">{head}{"".join(rows)}</table></div>'


def _cell(count: int, row_total: int, *, right: bool) -> str:
    if not count:
        return "<td>"
    lightness = 96 - 30 * count / row_total
    return f'<td style="background:hsl({140 if right else 10} 65% {lightness:.0f}%)">{count}'


def _mistakes(kind: str, count: int, excerpts: list[Excerpt]) -> str:
    shown = f" (the first {len(excerpts)} are shown)" if len(excerpts) < count else ""
    articles = "".join(
        f'<article title="Document {document}">'
        f"{captioned('Gold', sentence.text, sentence.gold, mistake)}"
        f"{captioned('Predicted', sentence.text, sentence.predicted, mistake)}</article>\n"
        for document, sentence, mistake in excerpts
    )
    heading = f"{kind.replace('_', ' ').capitalize()}: {count:,}{shown}"
    return f"<details><summary>{heading}</summary>\n{articles}</details>"
