"""The ways in for browsers and for other programs."""

from nightdesk.cli.app import RESEARCH, app


@app.command(group=RESEARCH)
def web() -> None:
    """Serve the desk, the HTTP API and MCP, as `serve` does. If that is running, print a new sign-in address."""
    from nightdesk.web.server import run_alone
    from worker.tasks.logs import configure_logging

    configure_logging("web")
    run_alone()


@app.command(group=RESEARCH)
def mcp() -> None:
    """Serve MCP over stdio, for an assistant that starts this command. It needs nothing else running."""
    from nightdesk.mcp.server import run_over_stdio
    from worker.tasks.logs import configure_logging

    configure_logging("mcp")
    run_over_stdio()
