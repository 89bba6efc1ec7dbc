"""`ctxviz train`: training the parts that ctxviz learns from data."""

import math
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer
from tqdm import tqdm

from ctxviz.analysis.senses.training.train import CREDIT, train_space
from ctxviz.cli.messages import say
from ctxviz.cli.view_command import command_group
from ctxviz.data.read import left_out, open_data
from ctxviz.models.sites import DEFAULT_MODEL
from ctxviz.runtime.errors import CtxvizError
from ctxviz.views.base import CommandGroup

TRAIN_COMMANDS = CommandGroup("train", "Train a sense space for a model, or an ELMo of your own.")
_USUAL_EPOCHS = 10


def register(app: typer.Typer) -> None:
    group = command_group(app, TRAIN_COMMANDS)
    group.command("bilm")(bilm)
    group.command("senses")(senses)


def bilm(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help="Files, folders or catalogue names.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="A new folder, or that of a run to go on with.")],
    minutes: Annotated[float | None, typer.Option(help="Train for this long in all, once the text is read.")] = None,
    epochs: Annotated[
        float | None,
        typer.Option(help=f"Go through the text this often in all; {_USUAL_EPOCHS} times without --minutes."),
    ] = None,
    size: Annotated[
        Literal["tiny", "small"],
        typer.Option(help="tiny has 2.4 million weights. small has elmo-small's 13.6 million, and wants a GPU."),
    ] = "tiny",
    device: Annotated[str | None, typer.Option(help="cpu, cuda or mps. Without it, the best there is.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="Decides the first weights and the batches.")] = 0,
) -> None:
    """Train a biLM, ELMo's network, on any text.

    It needs 20,000 tokens, and a million or more to be useful. A twentieth of the text, up to about 30,000 tokens,
    is held out, and FOLDER keeps the weights that predict it best. Open them with --model FOLDER.

    A checkpoint is written every minute: if the run is stopped, the same command goes on from there. Given both
    --minutes and --epochs, it ends at whichever comes first.
    """
    for flag, amount in (("--minutes", minutes), ("--epochs", epochs)):
        if amount is not None and not 0 < amount < math.inf:
            raise CtxvizError(f"{flag} is {amount:g}. Give a number above 0.")
    opened = [open_data(source) for source in sources]
    for source in opened:
        if source.problems:
            say(left_out(source))
    from ctxviz.models.training.train import Budget, in_words, train_bilm

    budget = Budget(minutes or math.inf, epochs or (math.inf if minutes else _USUAL_EPOCHS))
    above_the_bar = partial(tqdm.write, file=sys.stderr)
    try:
        run = train_bilm(opened, out, budget, size=size, device=device, seed=seed, say=above_the_bar)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from the last checkpoint.")
        raise
    if run.best is not run.evaluations[-1]:
        say(f"Earlier weights did better, and are the ones kept; more text would help. {in_words(run.best)}")
    say(f"Open it with --model {out.absolute()}")  # a bare name might be taken for a published model's
    print(out)


def senses(
    model: Annotated[str, typer.Option(help="A Hugging Face id, an ELMo name, or a local folder.")] = DEFAULT_MODEL,
    semcor: Annotated[str, typer.Option(help="A copy of SemCor. Without it, the catalogue's is downloaded.")] = "",
    wordnet: Annotated[str, typer.Option(help="A copy of WordNet. Without it, the catalogue's is downloaded.")] = "",
    limit: Annotated[
        int | None, typer.Option(min=1, help="Train on at most this many uses: quicker, and less good.")
    ] = None,
) -> None:
    """Train a model's sense space on SemCor and WordNet. If it is stopped, the same command goes on from there."""
    report = train_space(
        model, semcor=semcor or "catalogue:semcor", wordnet=wordnet or "catalogue:wordnet", limit=limit
    )
    print(report.path)
    say(
        f"Trained on {report.uses:,} uses. On {report.held_out_words} held-out words, it tells same-sense pairs from "
        f"others with an AUC of {report.auc:.3f}; the model's own vectors have {report.baseline_auc:.3f}."
    )
    say(f"ctxviz uses it from now on. Delete the file to undo that. {CREDIT}")
