"""The JSON Schema of exercise files, from the loader's own types."""

import json

import msgspec

from grader.exercise.model import Exercise

_TEXT = {"type": ["string", "number", "boolean", "null"]}  # an editor types what the loader reads as text


def exercise_schema() -> str:
    schema = msgspec.json.schema(Exercise)
    schema["$defs"] |= {"Snippet": _TEXT, "Typed": _TEXT, "Code": _TEXT, "Expression": {}, "Verbatim": {}}
    schema["$defs"]["Exercise"]["anyOf"] = [
        {"required": ["tests"]},
        {"required": ["student_tests", "mistakes"]},
    ]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=1) + "\n"
