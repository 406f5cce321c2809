"""All that this version offers a program, one name a line. A release promises the lines that its manual shows."""

import dataclasses
import inspect
import json
from datetime import UTC, datetime
from uuid import uuid4

import anyio
from pydantic import BaseModel

import nightdesk
from ledger.records.changes import ChangeTally
from nightdesk import stages
from nightdesk.cli import app
from nightdesk.mcp.server import create_server
from nightdesk.mcp.tools import Tools
from nightdesk.servers.setting_names import known_names
from nightdesk.web.app import create_app
from queue_specs.plan import Plan
from scheduler.webhook import notice_body
from worker.models.chat.settings import VARIABLES
from worker.pipeline.search.registry import registered
from worker.render.digest import Digest, Entry
from worker.render.final import final_schema


def promises(db):
    views = db.rows(
        """SELECT table_name, column_name FROM information_schema.columns JOIN information_schema.views
           USING (table_schema, table_name) WHERE table_schema = 'public'"""
    )
    return {
        *_commands(app, "nightdesk"),
        *_python(),
        *_routes(),
        *_tools(),
        *_settings(),
        *_webhook(),
        *(f"provider {name}" for name in registered()),
        *(f"view {view}.{column}" for view, column in views),
        *_fields("plan", Plan.model_json_schema()),
        *_fields("final.json", final_schema()),
    }


def _commands(parent, path):
    for name in parent:
        if name.startswith("-"):
            continue
        command, words = parent[name], f"{path} {name}"
        yield f"command {words}"
        if command.default_command:
            for argument in command.assemble_argument_collection(default_parameter=app.default_parameter):
                yield from (f"command {words} {flag}" for flag in argument.names if flag.startswith("-"))
        yield from _commands(command, words)


def _routes():
    described = create_app("unused").openapi()
    for path, methods in described["paths"].items():
        for method, route in methods.items():
            yield (place := f"route {method.upper()} {path}")
            given = route.get("parameters", [])
            yield from (f"{place} query.{each['name']}" for each in given if each["in"] == "query")
            yield from (f"{place} header.{each['name'].title()}" for each in given if each["in"] == "header")
            reply = next(each for status, each in route["responses"].items() if status.startswith("2"))
            for name, message in (("body", route.get("requestBody", {})), ("reply", reply)):
                for content in message.get("content", {}).values():
                    if not (schema := content.get("schema", {})).get("$ref", "").endswith("/Plan"):  # listed as `plan`
                        yield from _fields(f"{place} {name}", schema | {"$defs": described["components"]["schemas"]})


def _tools():
    for tool in anyio.run(create_server(Tools(summon_workers=list)).list_tools):
        yield (place := f"tool {tool.name}")
        yield f"{place} needs only ({', '.join(tool.input_schema.get('required', []))})"
        yield from _fields(f"{place} body", tool.input_schema)
        yield from _fields(f"{place} reply", tool.output_schema or {})


def _python():
    for module in (nightdesk, stages):
        for name in module.__all__:
            value, place = getattr(module, name), f"python {module.__name__}.{name}"
            yield place
            if inspect.isfunction(value):
                yield from _parameters(place, value)
            elif inspect.isclass(value):
                yield from (f"{place}.{member}" for member in _members(value))


def _parameters(place, function):
    parameters = inspect.signature(function).parameters.values()
    needed = [each.name for each in parameters if each.default is each.empty and "VAR" not in each.kind.name]
    yield f"{place} needs only ({', '.join(needed)})"
    for position, each in enumerate(parameters):
        yield f"{place}({each.name})" + (f" at {position}" if "POSITIONAL" in each.kind.name else "")


def _members(kind):
    own = [base for base in kind.__mro__ if base.__module__.partition(".")[0] in ("nightdesk", "ledger", "worker")]
    names = {name for base in own for name in vars(base)}
    names |= set(kind.model_fields) if issubclass(kind, BaseModel) else set()
    names |= {field.name for field in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    return {name for name in names if not name.startswith(("_", "model_"))}


def _settings():
    names = {name for portion in known_names({}) for name in portion if name}
    names |= {name for each in VARIABLES for name in (each.key, *each.endpoints, each.model)}
    return (f"setting {name}" for name in names)


def _webhook():
    entry = Entry(status="complete", changes=ChangeTally())
    body = json.loads(notice_body(uuid4(), Digest(since=datetime.now(UTC), answered=[entry]), "reports"))
    yield from (f"webhook.{name}" for name in body)
    yield from (f"webhook.digest.{name}" for name in body["digest"][0])
    yield from (f"webhook.digest.changes.{name}" for name in body["digest"][0]["changes"])


def _fields(place, schema):
    """By their path in the JSON, since the names of the classes behind them are no promise."""

    def walk(path, node):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for name, child in node.get("properties", {}).items():
            yield f"{path}.{name}"
            yield from walk(f"{path}.{name}", child)
        yield from (f"{path} = {choice}" for choice in node.get("enum", []))
        for child in filter(None, [*node.get("anyOf", []), node.get("items")]):
            yield from walk(path, child)

    return walk(place, schema)
