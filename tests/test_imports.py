"""The package's folders import in one direction, as docs/architecture.md lists them."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from helpers import ROOT

ORDER = [
    *("errors", "output", "progress", "tags", "annotations", "corpora", "scoring", "layers"),
    *("windows", "knowledge", "runtime", "training", "features", "components", "recipes"),
    *("study", "cli", "__main__"),
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "spacy_fgner").rglob("*.py")
}


def imported(path):
    """Our own modules that a file imports, inside functions too."""
    package = ".".join(path.parent.relative_to(ROOT).parts)
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            inner = (f"{origin}.{alias.name}" for alias in node.names)
            names |= {name if name in MODULES else origin for name in inner}
    return names & MODULES.keys()


def rank(module):
    return ORDER.index(module.split(".")[1]) if "." in module else -1


def test_imports_follow_the_order_of_the_folders_and_form_no_cycle():
    graph = {module: imported(path) for module, path in MODULES.items()}
    assert "spacy_fgner.errors" in graph["spacy_fgner.output"]
    assert [(a, b) for a in graph for b in graph[a] if rank(b) > rank(a)] == []
    TopologicalSorter(graph).prepare()
