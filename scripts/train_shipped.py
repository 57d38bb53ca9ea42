"""Train the models that the app opens on, and store each with examples of our own.

python -m scripts.train_shipped [NAME ...]

It needs the catalogue's `english`, `japanese` and `esol`. No sentence or row of theirs is stored.
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch

import gatviz
from gatviz.core.task import SPLIT_NAMES
from gatviz.datasets.loading import read_unseen
from gatviz.messages import Message
from gatviz.model.shipped import FOLDER, SHIPPED, file_names
from gatviz.model.training.run import TrainedOn

HERE = Path(__file__).parent
EXAMPLES = {
    "sentences": HERE / "examples/english.conllu",
    "sentences-ja": HERE / "examples/japanese.conllu",
    "solubility": HERE.parent / "gatviz/datasets/familiar.smi",
}
SOURCES = {"english": "English PUD", "japanese": "Japanese GSD", "esol": "ESOL"}


def _score(run: gatviz.Run) -> str:
    """Short enough for the first screen."""
    task = run.task
    said = task.say_score(run.test_score)
    score = Message("test {metric} {score}", metric=Message(task.score_name), score=said)
    return Message("{scores} ({split})", scores=score, split=SPLIT_NAMES[run.graph.split_kind])


def main(names: list[str]) -> None:
    torch.set_num_threads(1)
    for name in names or SHIPPED:
        source = SHIPPED[name]
        trained = gatviz.train(gatviz.load_graph(source))
        run = trained.on_unseen(read_unseen([EXAMPLES[name]]))
        run = replace(
            run,
            graph=replace(run.graph, name=name, catalogue_name=name),
            trained_on=TrainedOn(SOURCES[source], _score(trained)),
        )
        run_file, attention_file = file_names(name)
        run.save(str(FOLDER / run_file))
        replace(run.attention(), about="").save(str(FOLDER / attention_file))
        print(f"{name}: {trained.describe_score()}")


if __name__ == "__main__":
    main(sys.argv[1:])
