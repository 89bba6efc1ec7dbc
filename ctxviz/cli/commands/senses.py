"""`ctxviz senses export` and `import`. The group's other commands are declared by their views."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ctxviz.cli.messages import say
from ctxviz.cli.view_command import command_group
from ctxviz.data.names import SOURCE_HELP
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.spreadsheet import csv_bytes
from ctxviz.runtime.wording import counted
from ctxviz.views.saving import spare_sources, write_file
from ctxviz.views.senses.base import SENSES_COMMANDS
from ctxviz.views.senses.exchange import LabelImport, export_tables
from ctxviz.views.senses.labelling import contested_note
from ctxviz.views.sources import import_source, source_id
from ctxviz.workspace.labels import annotator_named
from ctxviz.workspace.labels.importing import undo_import
from ctxviz.workspace.labels.reader import read_label_file
from ctxviz.workspace.labels.report import ImportReport
from ctxviz.workspace.labels.writers import WRITERS

Source = Annotated[str, typer.Argument(metavar="SOURCE", help=SOURCE_HELP)]
Language = Annotated[str, typer.Option(help="The language whose inflections are followed, as an ISO code.")]


def register(app: typer.Typer) -> None:
    senses = command_group(app, SENSES_COMMANDS)
    senses.command("export")(export)
    senses.command("import")(import_)


def export(
    source: Source = "starter",
    word: Annotated[
        list[str] | None, typer.Option(help="Repeat for several. Without it, all that were worked on.")
    ] = None,
    language: Language = "en",
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .xlsx or .jsonl file, or .zip for the DWUG layout. Else print CSV.")
    ] = None,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Of running text, write the unlabelled uses too, as for any table.")
    ] = False,
) -> None:
    """Write the labels, a row for each, beside the data's own columns."""
    if out and out.suffix.lower() not in WRITERS:
        raise CtxvizError(f"Cannot tell what to write to {out.name}. End its name with one of {', '.join(WRITERS)}.")
    spare_sources(out, source)
    labels, senses = export_tables(import_source(source, language), word or [], language, unlabelled=unlabelled)
    if labels.empty:
        say("Nobody has labelled this text yet, so there are no rows. To get a word's uses to fill in, add --word.")
    elif labels["label"].isna().all():
        say("Nobody has labelled these uses yet, so the column “label” is empty.")
    if out:
        write_file(out, WRITERS[out.suffix.lower()](labels, senses))
    else:
        sys.stdout.write(csv_bytes(labels).decode("utf-8-sig").replace("\r\n", "\n"))


def import_(
    source: Source,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Exports, or tables like them.")],
    annotator: Annotated[str, typer.Option(help="Your name: for rows that give none, and to undo on the page.")] = "",
    language: Language = "en",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would change, and store nothing.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Let the file win every conflict.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last import of each FILE.")] = False,
) -> None:
    """Apply what was changed in each FILE since it was exported, and add labels from other machines."""
    if undo and dry_run:
        raise CtxvizError("--undo has no dry run. Leave out one of the two.")
    annotator = annotator and annotator_named(annotator)
    if undo:
        for path in reversed(files):
            outcome = undo_import(source_id(source, language), path.name, annotator=annotator)
            took_back = f"took back {counted(outcome.changed, 'change')}" if outcome.changed else "nothing to take back"
            say(f"{path.name}: {took_back}. {contested_note(outcome)}".strip())
        return
    label_files = [read_label_file(path) for path in files]  # a wrong one is refused before any is stored
    data = source if dry_run else import_source(source, language)
    for file in label_files:
        label_import = LabelImport(data, file, annotator=annotator, language=language)
        report = (label_import.preview if dry_run else label_import.apply)(lambda _: overwrite)
        _say_report(file.name, report, dry_run)


def _say_report(name: str, report: ImportReport, dry_run: bool) -> None:
    for cell in report.cells:
        if cell.verdict != "added" or cell.reason:
            say(f"{name}, {cell}")
    for row, reason in report.problems:
        say(f"{name}, {row}: {reason}.")
    if report.new_senses:
        say(f"{name}: {report.new_sense_names}")
    if report.of("conflict"):
        say("Conflicts are left as they are here. To let the file win them, add --overwrite.")
    if report.of("changed") and not dry_run:
        say("To take the import back, repeat the command with --undo.")
    say(f"{name}{', if it were imported' if dry_run else ''}: {report}")
