"""The command line's root. Command modules import their work late, so that `--help` answers at once."""

from typing import Annotated

from cyclopts import App, Group, Parameter

app = App(
    name="nightdesk",
    help="Overnight research in which every statement leads to a stored source.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
)

RESEARCH = Group("Research", sort_key=1)
QUEUE = Group("Look after the queue", sort_key=2)
HISTORY = Group("Past runs", sort_key=3)
STAGES = Group("One stage alone", sort_key=4)
ROLES = Group("One role each, for containers and other machines", sort_key=5)

Json = Annotated[bool, Parameter(name="--json", help="One JSON object a line.")]
Csv = Annotated[bool, Parameter(name="--csv", help="Comma-separated values, with a header.")]
