"""The tools as a server, for stdio and for the web process."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from nightdesk.mcp.tools import Tools
from nightdesk.servers.setting_names import warn_of_unknown_names
from nightdesk.service import attendant
from nightdesk.service.access import ledger_kept_open
from nightdesk.service.foreground import check_run_settings
from queue_specs.errors import NightdeskError

INSTRUCTIONS = (
    "Nightdesk researches questions on the web or in the user's documents, and every statement in its reports leads "
    "to a stored source. Try `search` first, in case the answer is known. `start_research` returns at once."
)


def create_server(tools: Tools, prepare: Callable[[], object] = lambda: None) -> MCPServer:
    """`prepare` is called before each tool."""
    server = MCPServer("nightdesk", instructions=INSTRUCTIONS, version=version("nightdesk"), subscriptions=False)
    starts = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=True)
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.start_research, tools.ask):
        server.add_tool(_explaining(tool, prepare), annotations=starts)
    for reader in (tools.status, tools.check, tools.search, tools.fetch):
        server.add_tool(_explaining(reader, prepare), annotations=reads)
    server.add_tool(_explaining(tools.report, prepare), annotations=reads, structured_output=False)
    return server


def run_over_stdio() -> None:
    warn_of_unknown_names()
    check_run_settings()
    with ExitStack() as stack:
        # Opened by the first tool: a first start installs Postgres, and no client waits that long to be greeted.
        turn, keep_open = threading.Lock(), cache(lambda: stack.enter_context(ledger_kept_open()))

        def prepare() -> None:
            with turn:
                keep_open()

        create_server(Tools(attendant.summon), prepare).run()


def _explaining(tool: Callable[..., Any], prepare: Callable[[], object]) -> Callable[..., Any]:
    """The SDK hides the text of any error but its own."""

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            prepare()
            return tool(**arguments)
        except NightdeskError as error:
            raise ToolError(str(error)) from None

    return call
