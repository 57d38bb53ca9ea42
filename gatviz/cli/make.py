"""Commands that make runs: train, import and sweep."""

from typing import Any

import click

import gatviz
from gatviz.cli.options import (
    comma_separated,
    epochs_option,
    graph_options,
    json_option,
    load_sources,
    name_values,
    preset_option,
    run_output_option,
    sources_argument,
)
from gatviz.cli.output import print_result, report_run
from gatviz.messages import tr

KINDS = ("gat", "gatv2", "uniform")


@click.command()
@sources_argument
@preset_option
@click.option("--attention", type=click.Choice(KINDS), help="Default: gat; for a set, gatv2.")
@click.option("--heads", type=int, help="Heads in each hidden layer.")
@click.option("--layers", type=int, help="Attention layers, 1 to 4.")
@epochs_option
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--device", default="cpu", show_default=True, help="A torch device, such as cuda.")
@run_output_option
@graph_options
@json_option
def train(
    sources: tuple[str, ...],
    preset: str | None,
    device: str,
    output: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train a model on a graph."""
    from tqdm import tqdm

    from gatviz.core.archive import check_writable
    from gatviz.model.training.loop import Training, recipe_for

    settings = {
        name: options.pop(name) for name in ("attention", "heads", "layers", "epochs", "seed")
    }
    if output:
        check_writable(output)
    graph = load_sources(sources, options)
    training = Training(graph, recipe_for(graph, preset, **settings), device)
    try:
        for _ in tqdm(
            training, total=training.recipe.epochs, unit="epoch", leave=False, disable=None
        ):
            pass
    except KeyboardInterrupt:
        if output and training.history:
            training.run().save(output)
            epochs = tr("{count:epoch|epochs}", count=len(training.history))
            click.echo(f"Stopped after {epochs}. The best weights are in {output}.", err=True)
        raise
    run = training.run()
    facts = {"epochs": run.epochs, "best_epoch": run.best_epoch, "seconds": run.seconds}
    report_run(
        run,
        output,
        as_json,
        facts,
        [
            tr("{count:epoch|epochs} in {seconds:.1f} s", count=run.epochs, seconds=run.seconds),
            *graph.notes,
        ],
    )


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
@run_output_option
@graph_options
@json_option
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
    run = gatviz.import_checkpoint(
        checkpoint, load_sources(sources, choices), normalize, **name_values(assume)
    )
    report_run(run, output, as_json, {"assumptions": run.assumptions}, list(run.assumptions))


@click.command()
@sources_argument
@click.option(
    "--seeds", type=click.IntRange(1, 10_000), required=True, help="Train seeds 0 to N-1."
)
@click.option(
    "--attention",
    "kinds",
    metavar="gat,uniform",
    callback=comma_separated(str),
    help="Attention kinds.",
)
@click.option(
    "--heads", "head_counts", metavar="2,8", callback=comma_separated(int), help="Head counts."
)
@preset_option
@epochs_option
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
@graph_options
@json_option
def sweep(sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Train seeds × attention kinds × head counts in parallel."""
    from gatviz.cli.sweeping import describe_sweep, run_sweep

    names = ("seeds", "kinds", "head_counts", "preset", "epochs", "folder", "workers", "scheduler")
    settings = {name: options.pop(name) for name in names}
    summary = run_sweep(load_sources(sources, options), **settings)
    print_result(summary, as_json, describe_sweep(summary))
