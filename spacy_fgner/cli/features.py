"""`fgner features`."""

import typer

from ..errors import InputError
from .app import app


@app.command()
def features(
    model: str = typer.Argument(help="A pipeline with fgner_crf: a folder or a package name."),
    top: int = typer.Option(10, min=1, help="Features to show for each type."),
    types: list[str] | None = typer.Option(None, "--type", help="Only this type; can be repeated."),
) -> None:
    """Show the strongest features of each type in a feature CRF."""
    from ..components.crf import FeatureCRF
    from ..runtime.load import load_pipeline

    crfs = [pipe for _, pipe in load_pipeline(model).components if isinstance(pipe, FeatureCRF)]
    if not crfs:
        raise InputError(f"{model}: has no fgner_crf component")
    known = sorted({label for crf in crfs for label in crf.labels})
    if unknown := sorted({*(types or ())} - {*known}):
        raise InputError(f"{model}: has no type {unknown[0]}; its types are {', '.join(known)}")
    for crf in crfs:
        for label, strongest in crf.strongest_features(top).items():
            if not types or label in types:
                print(label if len(crfs) == 1 else f"{label} ({crf.name})")
                for weight, tag, place, feature in strongest:
                    print(f"  {weight:6.2f}  {tag}  {place:+d}  {feature}")
