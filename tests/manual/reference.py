"""Write the generated parts of the reference, and both schemas: `python -m tests.manual.reference`.

A page asks for a part with `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is one of `PARTS`.
"""

import ast
import asyncio
import inspect
import json
import re
from collections import Counter, defaultdict
from itertools import pairwise

from ledger.records.report import FinalReport
from nightdesk import Changes, research
from nightdesk.cli import app
from nightdesk.mcp.server import create_server
from nightdesk.mcp.tools import Tools
from nightdesk.servers.setting_names import PREFIX, known_names
from nightdesk.web import api
from nightdesk.web.app import create_app
from queue_specs.environment import Settings
from queue_specs.plan import Plan
from queue_specs.schema import plan_schema
from tests.manual.pages import DOCS, ROOT
from worker.models.chat.settings import VARIABLES
from worker.pipeline.search.registry import registered
from worker.render.final import final_schema

SHARED_FROM = 3
"""An argument that this many commands describe in the same words is described once."""
SETTINGS_BY_TOPIC = {
    "The night": ["NightSettings", "SchedulerSettings", "ClockSettings", "OutageSettings", "WebhookSettings"],
    "Searching and fetching": ["FetchSettings", "BrowserSettings", "SearchSettings", "SiteSettings"],
    "Servers and workers": ["LedgerSettings", "WorkerSettings", "WebSettings", "FlowerSettings", "LogSettings"],
    "The language model": ["ModelSettings"],
    "Learned models": ["LearnedSettings", "LanguageSettings"],
}


def described(name, text):
    assert text, f"{name} has no description in the code"
    return " ".join(text.split())


def code(*names):
    return ", ".join(f"`{name}`" for name in names)


def default(value):
    return "" if value in (None, "", []) else code(value if isinstance(value, str) else json.dumps(value))


def table(header, rows):
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def each_command(parent=app, path="nightdesk"):
    for name in parent:
        if not name.startswith("-"):
            yield f"{path} {name}", parent[name]
            yield from each_command(parent[name], f"{path} {name}")


def arguments(command):
    found = command.assemble_argument_collection(default_parameter=app.default_parameter, parse_docstring=True)
    return [each for each in found if each.show]


def is_flag(argument):
    return argument.field_info.kind is inspect.Parameter.KEYWORD_ONLY


def usage_of(argument):
    """As `WORDS…` for several, and as `[FOLDER]` for one that may be left out."""
    name = argument.field_info.name.upper()
    if argument.field_info.kind is inspect.Parameter.VAR_POSITIONAL:
        return f"{name}…"
    return name if argument.required else f"[{name}]"


def label(argument):
    return code(*argument.names) if is_flag(argument) else code(argument.field_info.name.upper())


def entry(argument):
    value = argument.field_info.default
    usual = f" The default is {default(value)}." if value and value is not inspect.Parameter.empty else ""
    return f"- {label(argument)}: {described(label(argument), argument.parameter.help)}{usual}"


def commands():
    uses = Counter(entry(each) for _, command in each_command() for each in arguments(command))
    shared = [line for line, count in uses.items() if count >= SHARED_FROM]
    groups = defaultdict(list)
    for path, command in each_command():
        (group,) = app[path.split()[1]].group
        groups[group.sort_key, group.name].append(command_section(path, command, shared))
    sections = [text for (_, name), texts in sorted(groups.items()) for text in (f"## {name}", *texts)]
    return "\n\n".join(["Several commands share these arguments:", "\n".join(sorted(shared)), *sections])


def command_section(path, command, shared):
    own, fields, common = [], [], []
    for each in arguments(command):
        if not is_flag(each):
            own += [] if entry(each) in shared else [entry(each)]
        elif path == "nightdesk ask":
            continue  # its description says that it takes the flags of `run`
        elif path == "nightdesk run" and each.field_info.name in Plan.model_fields:
            fields.append(label(each))
        elif entry(each) in shared:
            common.append(label(each))
        else:
            own.append(entry(each))
    usage = " ".join([path, *(usage_of(each) for each in arguments(command) if not is_flag(each))])
    parts = [
        f"### {usage}",
        described(path, command.help.partition("Parameters\n")[0]),
        "\n".join(own),
        fields and f"These set [plan fields](plans.md): {', '.join(fields)}.",
        common and f"Shared options: {', '.join(common)}.",
    ]
    return "\n\n".join(filter(None, parts))


def plan_fields():
    schema = Plan.model_json_schema()

    def rows(properties, prefix=""):
        for name, field in properties.items():
            forms = [field, *field.get("anyOf", []), field.get("items", {})]
            meaning = described(name, field.get("description"))
            for form in forms:
                meaning += f" Choose from {code(*form['enum'])}." if "enum" in form else ""
            yield code(prefix + name), default(field.get("default")), meaning
            if inner := field.get("items", {}).get("$ref"):
                yield from rows(schema["$defs"][inner.rpartition("/")[2]]["properties"], f"{name}[].")

    return table(["Field", "Default", "Meaning"], rows(schema["properties"]))


def field_docstrings(kind):
    """Read here and not by pydantic, which would parse the source at every start."""
    body = ast.parse(inspect.getsource(kind)).body[0].body
    pairs = [(a, b) for a, b in pairwise(body) if isinstance(a, ast.AnnAssign) and isinstance(b, ast.Expr)]
    return {field.target.id: text.value.value for field, text in pairs}


def settings():
    list(known_names({}))  # imports every class of settings
    kinds = {kind.__name__: kind for kind in Settings.__subclasses__()}
    placed = {name for names in SETTINGS_BY_TOPIC.values() for name in names}
    assert placed == set(kinds), f"Correct SETTINGS_BY_TOPIC for {placed ^ set(kinds)}"

    def rows(names):
        for kind in map(kinds.get, names):
            for name, field in kind.model_fields.items():
                usual = "" if field.default_factory else default(field.default)
                yield code(PREFIX + name.upper()), usual, described(name, field_docstrings(kind).get(name))

    header = ["Setting", "Default", "Meaning"]
    return "\n\n".join(f"## {topic}\n\n{table(header, rows(names))}" for topic, names in SETTINGS_BY_TOPIC.items())


def language_models():
    def with_default(names, value):
        return " or ".join(map(code, names)) + (f" ({code(value)})" if value else "")

    rows = [
        (code(x.key), with_default(x.endpoints, x.default_endpoint), with_default([x.model], x.default_model))
        for x in VARIABLES
    ]
    return table(["Key", "Endpoint (default)", "Model (default)"], rows)


def providers():
    def row(name, kind):
        about = described(name, inspect.getmodule(kind).__doc__).partition(". ")[0].rstrip(".")
        key = kind.key_name and code(kind.key_name) + ("" if kind.needs_key else " (optional)")
        has_endpoint = "self.endpoint" in inspect.getsource(kind)
        return code(name), about, key, code(f"{PREFIX}{name.upper()}_URL") if has_endpoint else ""

    rows = [row(name, point.load()) for name, point in sorted(registered().items())]
    return table(["Provider", "Searches", "Key", "Endpoint"], rows)


def routes():
    openapi = create_app("token").openapi()

    def names(schema):
        name = schema.get("$ref", "").rpartition("/")[2]
        own = list(openapi["components"]["schemas"][name]["properties"]) if name not in ("", "Plan") else []
        return own + [each for form in schema.get("anyOf", []) for each in names(form)]

    def row(method, path, route):
        takes = [f"?{each['name']}" for each in route.get("parameters", []) if each["in"] == "query"]
        for body in route.get("requestBody", {}).get("content", {}).values():
            takes += names(body["schema"])
        name = f"{method.upper()} {path.removeprefix(api.PREFIX)}"
        return code(name), code(*takes), described(name, route.get("description"))

    rows = [row(method, path, route) for path, own in openapi["paths"].items() for method, route in own.items()]
    return table(["Route", "Takes", "Does"], rows)


def mcp_tools():
    tools = asyncio.run(create_server(Tools(summon_workers=list)).list_tools())
    rows = [(code(x.name), code(*x.input_schema["properties"]), described(x.name, x.description)) for x in tools]
    return table(["Tool", "Takes", "Does"], rows)


def python_names():
    fields = [name for name in inspect.signature(research).parameters if name in Plan.model_fields]
    return "\n\n".join(
        [
            f"`research` and `submit` take these [plan fields](plans.md): {code(*fields)}.",
            f"A `Result` has these fields of [`final.json`](reports.md#finaljson): {code(*FinalReport.model_fields)}.",
            f"`Changes` has [these fields](reports.md#changes): {code(*Changes.model_fields)}.",
        ]
    )


PARTS = {
    part.__name__: part
    for part in (commands, plan_fields, settings, language_models, providers, routes, mcp_tools, python_names)
}


def generated_files():
    """What each file should hold."""
    part = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    files = {
        page: part.sub(lambda found: f"{found[1]}\n{PARTS[found[2]]()}\n\n{found[3]}", page.read_text())
        for page in (DOCS / "reference").glob("*.md")
    }
    schemas = {DOCS / "final.schema.json": final_schema(), ROOT / "queue_specs/plan.schema.json": plan_schema()}
    return files | {path: json.dumps(schema, indent=2) + "\n" for path, schema in schemas.items()}


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text)
