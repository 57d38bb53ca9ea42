"""Commands that make runs: train, import and sweep."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import gatviz
from gatviz.cli import options
from gatviz.cli.output import print_result, report_run
from gatviz.messages import tr

if TYPE_CHECKING:
    from gatviz.model.training.loop import Training

KINDS = ("gat", "gatv2", "uniform", "gcn")


@click.command()
@options.sources
@options.preset
@click.option("--attention", type=click.Choice(KINDS), help="Default: gat; for a set, gatv2.")
@click.option("--heads", type=int, help="Heads in each hidden layer.")
@click.option("--layers", type=int, help="Attention layers, 1 to 4.")
@options.epochs
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--device", default="cpu", show_default=True, help="A torch device, such as cuda.")
@options.run_output
@options.graph_choices
@options.as_json
def train(
    sources: tuple[str, ...],
    preset: str | None,
    attention: str | None,
    heads: int | None,
    layers: int | None,
    epochs: int | None,
    seed: int,
    device: str,
    output: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train a model on a graph."""
    from gatviz.core.archive import check_writable
    from gatviz.model.training.loop import Training, recipe_for

    if output:
        check_writable(output)
    graph = options.load_sources(sources, **choices)
    recipe = recipe_for(
        graph, preset, attention=attention, heads=heads, layers=layers, epochs=epochs, seed=seed
    )
    training = Training(graph, recipe, device)
    _train_with_progress(training, output)
    run = training.run()
    facts = {"epochs": run.epochs, "best_epoch": run.best_epoch, "seconds": run.seconds}
    took = tr("{count:epoch|epochs} in {seconds:.1f} s", count=run.epochs, seconds=run.seconds)
    report_run(run, output, as_json, facts, notes=[took, *graph.notes])


def _train_with_progress(training: "Training", output: str | None) -> None:
    """After Ctrl+C, the best weights so far are still saved."""
    from tqdm import tqdm

    total = training.recipe.epochs
    try:
        for _ in tqdm(training, total=total, unit="epoch", leave=False, disable=None):
            pass
    except KeyboardInterrupt:
        if output and training.history:
            training.run().save(output)
            epochs = tr("{count:epoch|epochs}", count=len(training.history))
            click.echo(f"Stopped after {epochs}. The best weights are in {output}.", err=True)
        raise


@click.command("import")
@click.argument("checkpoint")
@click.option(
    "--graph",
    "sources",
    metavar="GRAPH",
    multiple=True,
    required=True,
    help="Repeat it for a second file.",
)
@click.option("--normalize", type=click.Choice(["row", "none"]), help="Default: inferred.")
@click.option(
    "--assume",
    metavar="NAME=VALUE",
    multiple=True,
    help="Correct an assumption, as in activation=relu.",
)
@options.run_output
@options.graph_choices
@options.as_json
def import_(
    checkpoint: str,
    sources: tuple[str, ...],
    normalize: str | None,
    assume: tuple[str, ...],
    output: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Rebuild a run from weights saved by PyG, DGL, pyGAT or pytorch-GAT."""
    graph = options.load_sources(sources, **choices)
    run = gatviz.import_checkpoint(checkpoint, graph, normalize, **options.name_values(assume))
    report_run(run, output, as_json, {"assumptions": run.assumptions}, notes=run.assumptions)


@click.command()
@options.sources
@click.option(
    "--seeds", type=click.IntRange(1, 10_000), required=True, help="Train seeds 0 to N-1."
)
@click.option(
    "--attention",
    "kinds",
    metavar="gat,uniform",
    callback=options.comma_separated(str),
    help="Attention kinds. Add uniform and gcn to learn whether attention helps.",
)
@click.option(
    "--heads",
    "head_counts",
    metavar="2,8",
    callback=options.comma_separated(int),
    help="Head counts.",
)
@options.preset
@options.epochs
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    help="Where finished runs are kept, to resume from. Default: the cache.",
)
@click.option(
    "--workers", type=click.IntRange(1), help="Local processes. Default: one for each core."
)
@click.option("--scheduler", metavar="ADDRESS", help="Use this Dask cluster instead.")
@options.graph_choices
@options.as_json
def sweep(
    sources: tuple[str, ...],
    seeds: int,
    kinds: list[str] | None,
    head_counts: list[int] | None,
    preset: str | None,
    epochs: int | None,
    folder: str | None,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Train seeds × attention kinds × head counts in parallel."""
    from gatviz.cli.sweeping import models_to_compare, run_sweep
    from gatviz.core.task import task_of

    graph = options.load_sources(sources, **choices)
    models = models_to_compare(graph, kinds, head_counts, preset, epochs)
    summary = run_sweep(graph, models, seeds, folder, workers, scheduler)
    print_result(asdict(summary), as_json, summary.lines(task_of(graph)))
