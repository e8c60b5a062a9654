"""The scores as rows of text, for the terminal and the page alike."""

from collections.abc import Sequence
from typing import Any

from .bootstrap import MIN_DOCUMENTS

Table = list[list[str]]
_HEADLINES = {"ents_f": "Micro", "ents_macro_f": "Macro"}


def tables(scores: dict[str, Any]) -> dict[str, Table]:
    """Tables by title, each with its header row first."""
    made = {"Types": _types(scores), "Scores": _overall(scores), "Errors": _errors(scores)}
    if "against" in scores:
        made["Against the baseline"] = _against(scores["against"])
    return made


def summary(scores: dict[str, Any]) -> str:
    line = (
        f"Documents: {scores['documents']:,}. Entities: {scores['gold']:,} gold, "
        f"{scores['predicted']:,} predicted, {scores['correct']:,} correct."
    )
    if "calibration_error" in scores:
        line += f" Calibration error: {scores['calibration_error']:.3f}."
    if "speed" in scores:
        line += f" Words a second: {scores['speed']:,.0f}."
    if not scores["intervals"]:
        line += f" Intervals need {MIN_DOCUMENTS} documents with gold entities."
    return line


def as_text(scores: dict[str, Any]) -> str:
    return "\n\n".join([*map(aligned, tables(scores).values()), summary(scores)])


def _types(scores: dict[str, Any]) -> Table:
    return [["Type", "P", "R", "F1", "Gold", "Predicted"]] + [
        [label, *(_percent(row[key]) for key in "prf"), f"{row['gold']:,}", f"{row['predicted']:,}"]
        for label, row in scores["ents_per_type"].items()
    ]


def _overall(scores: dict[str, Any]) -> Table:
    rows = [["Score", "P", "R", "F1", "95% interval"]]
    names = _HEADLINES | {"boundary_f": "Boundaries only", "inner_f": "Inner entities"}
    for key, name in names.items():
        if key in scores:
            figures = (_percent(scores.get(key[:-1] + part)) for part in "prf")
            rows.append([name, *figures, _range(scores["intervals"].get(key, ()))])
    return rows


def _errors(scores: dict[str, Any]) -> Table:
    return [["Error", "Count"]] + [
        [kind.replace("_", " ").capitalize(), f"{count:,}"]
        for kind, count in scores["errors"].items()
    ]


def _against(against: dict[str, Any]) -> Table:
    return [["F1", "Baseline", "Gain", "95% interval", "p"]] + [
        [
            _HEADLINES[key],
            _percent(row["baseline"]),
            f"{100 * row['gain']:+.2f}",
            _range(row.get("interval", ())),
            f"{row['p_value']:.3f}" if "p_value" in row else "",
        ]
        for key, row in against.items()
    ]


def _percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.2f}"


def _range(ends: Sequence[float]) -> str:
    return " to ".join(map(_percent, ends))


def aligned(table: Table) -> str:
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in table
    )
