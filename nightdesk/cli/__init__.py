"""The `nightdesk` command. Results go to stdout and progress to stderr. Exit 0 done, 1 failed, 2 bad input."""

import importlib
import io
import os
import pkgutil
import signal
import sys

from cyclopts import CycloptsError

from nightdesk.cli import commands
from nightdesk.cli.app import app
from queue_specs.errors import InputError, NightdeskError

for _module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{_module.name}")


def main() -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):  # like Ctrl-C, so that servers are stopped on the way out
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # sources come in every script, whatever the locale
    try:
        _set_the_clock(sys.argv[1:])
        code = app(exit_on_error=False, result_action="return_value")
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except NightdeskError as error:
        from nightdesk.cli.output import say

        say(str(error))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return code if isinstance(code, int) else 0


def _set_the_clock(arguments: list[str]) -> None:
    """Help must come at once, and `doctor` reports a bad setting itself."""
    if arguments and not {"-h", "--help", "--version"} & set(arguments):
        from scheduler.clock import keep_operator_time

        try:
            keep_operator_time()
        except InputError:
            if arguments[0] != "doctor":
                raise
