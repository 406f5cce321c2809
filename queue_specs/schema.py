"""The plan's JSON Schema, for editors. It is published as `plan.schema.json`."""

from typing import Any

from queue_specs.plan import Plan


def plan_schema() -> dict[str, Any]:
    """Describes the clean form of a file: one plan or a list. The reader takes looser forms too."""
    plan = Plan.model_json_schema()
    definitions, fields = plan.pop("$defs"), plan["properties"]
    for named in (fields["dimensions"], fields["columns"]):
        named["items"] = {"anyOf": [{"type": "string", "minLength": 1}, named["items"]]}
    for field in (*fields.values(), *(x for each in definitions.values() for x in each["properties"].values())):
        del field["title"]
    fields["$schema"] = {"type": "string", "description": "Where an editor finds this schema."}
    one = {"$ref": "#/$defs/Plan"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Nightdesk plan file",
        "if": {"type": "array"},
        "then": {"items": one, "minItems": 1},
        "else": one,
        "$defs": {"Plan": plan, **definitions},
    }
