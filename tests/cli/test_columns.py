"""The columns that --help names."""

import re

import pytest

from ctxviz.cli.columns import COLUMNS
from ctxviz.views.registry import view_commands
from tests.support import SMALL_MODEL

BAT = f"--word bat --model {SMALL_MODEL}"


def test_every_view_command_names_its_columns():
    names = {
        f"{command.group.name} {command.name}" if command.group else command.name for _, command in view_commands()
    }
    assert names <= COLUMNS.keys()


@pytest.mark.parametrize("command", ["neighbours", "probe wsd", "probe redundancy", "extract"])
def test_the_help_names_what_is_printed(cli, command):
    named = re.findall(r"\w+", cli(*command.split(), "--help").out.partition("Columns:")[2])
    assert set(cli(*command.split(), *BAT.split()).table()) <= set(named)
