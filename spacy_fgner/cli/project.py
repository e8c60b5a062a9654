"""`fgner new`, and the steps that project.yml runs."""

from pathlib import Path

import typer

from .app import app

steps = typer.Typer(help="The steps of project.yml; run them with `spacy project run`.")
app.add_typer(steps, name="step", hidden=True)
_WITH_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command()
def new(folder: Path = typer.Argument(help="Where to write the project.")) -> None:
    """Write the spaCy project: project.yml, the configs and the sample corpus."""
    from ..recipes.template import write_project

    write_project(folder)
    typer.echo(f"Wrote the project. Next: cd {folder} && python -m spacy project run all")


@steps.command()
def convert(corpus: str = "auto", domain: str = "music", dump: str = "", lang: str = "") -> None:
    from ..recipes import project

    project.convert(corpus=corpus, domain=domain, dump=dump, lang=lang)


@steps.command(context_settings=_WITH_OVERRIDES)
def pretrain(context: typer.Context, corpus: str) -> None:
    from spacy.cli._util import parse_config_overrides

    from ..recipes import project

    project.pretrain(corpus, parse_config_overrides(context.args))


@steps.command(context_settings=_WITH_OVERRIDES)
def train(context: typer.Context, config: str, name: str = "") -> None:
    """Further options override the config, as in `spacy train`."""
    from spacy.cli._util import parse_config_overrides

    from ..recipes import project

    project.train(config, parse_config_overrides(context.args), name or config)


@steps.command()
def evaluate(configs: list[str]) -> None:
    from ..recipes import project

    project.evaluate({config: project.trained(config) for config in configs}, configs[-1])


@steps.command()
def compare(names: list[str], table: str = "compare", context_on: str = "") -> None:
    from ..recipes import comparison

    comparison.compare(names, table, context_on)


@steps.command()
def require_documents() -> None:
    from ..recipes import comparison

    comparison.require_documents()


@steps.command()
def context_table(name: str) -> None:
    from ..recipes import comparison

    comparison.context_table(name)


@steps.command()
def package(config: str) -> None:
    from ..recipes import project

    project.package(config)


@steps.command()
def install() -> None:
    from ..recipes import project

    project.install()


@steps.command()
def show() -> None:
    from ..recipes import project

    project.show()
