"""An OpenAI-compatible model on a test's web server. It answers each of Nightdesk's prompts as a sound model would."""

import json
import re

from tests.support.web import Reply

PATH = "/v1/chat/completions"
KEY = "sk-test-0123456789abcdef"
STEPS = {"parts": "plan", "picks": "read", "progress": "steer", "answer": "outline", "table": "section"}
STEPS |= {"blocks": "opening", "rulings": "review", "verdicts": "judge", "ready": "check"}
STEPS |= {"reference": "understand", "cells": "cells"}


def completion(content, *, finish="stop", usage=None, **message):
    """A reply in OpenAI's shape. `content` is text, or a JSON value."""
    text = json.dumps(content) if isinstance(content, dict | list) else content
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Reply({"object": "chat.completion", "choices": [choice], "usage": usage})


def failure(status, message="", headers=None, **fields):
    return Reply({"error": {"message": message, **fields}}, status, headers or {})


def prompt_of(request):
    return "\n".join(message["content"] for message in request.json["messages"])


def step_of(request):
    """One of `STEPS`, told by the schema that every prompt shows."""
    schema = json.loads(re.search(r"JSON of this schema: (.*)", prompt_of(request))[1])
    return STEPS[next(iter(schema["properties"]))]


def items_of(request):
    return {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)", prompt_of(request), re.M)}


def parts_of(request):
    return re.findall(r"^Part \d+: (.*)", prompt_of(request), re.M)


def fact(text, *findings, **more):
    return {"text": text, "findings": list(findings), "kind": "fact"} | more


def inference(text, *findings):
    return fact(text, *findings, kind="inference")


def paragraph(*statements, form="paragraph"):
    return {"form": form, "statements": list(statements)}


def sound_answer(request):
    prompt, items = prompt_of(request), items_of(request)
    # Each says what a finding says, without the marks and remarks around it.
    said = [fact(re.sub(r"^(- |\(\w+\) )| \(may conflict.*", "", text), number) for number, text in items.items()]
    match step_of(request):
        case "plan":
            question = re.search(r"^Question: (.*)", prompt, re.M)[1]
            topic = " ".join(re.findall(r"\w{4,}", question.lower())[:5])
            return {
                "parts": [{"question": x, "queries": [f"{topic} explained"]} for x in parts_of(request) or [question]]
            }
        case "read":
            wanted = set(re.findall(r"\w{5,}", re.search(r"^Question: (.*)", prompt, re.M)[1].lower()))
            shared = {n: len(wanted.intersection(re.findall(r"\w+", text.lower()))) for n, text in items.items()}
            best = sorted(filter(shared.get, shared), key=lambda number: -shared[number])[:6]
            return {"picks": [{"blocks": [number], "part": 1, "relevance": 1} for number in best]}
        case "steer":
            return {"progress": [{"part": n, "state": "answered"} for n, _ in enumerate(parts_of(request), 1)]}
        case "outline":
            return {"answer": list(items)[:2], "sections": [{"heading": "Details", "findings": list(items)[:8]}]}
        case "section":
            return {"blocks": [paragraph(*said[:6])]}
        case "opening":
            return {"blocks": [paragraph(*said[:2])], "verdicts": [{"part": 1, "state": "answered"}]}
        case "review":
            numbers = re.findall(r"^Statement (\d+)", prompt, re.M)
            return {"rulings": [{"statement": int(number), "verdict": "supported"} for number in numbers]}
        case "cells":
            return {"cells": []}
        case "judge":
            return {"verdicts": [{"pair": number, "verdict": "supported"} for number in items]}
    return {"ready": True}


class Chat:
    """Add `chat.settings` to a workspace's.

    To misbehave, fill `script` with what the next requests get, or set `answers[step]`, or `answers["any"]`. Each is
    a `Reply`, the model's text, a JSON value, or a function from the request to one of those or to None (be sound).
    """

    def __init__(self, web):
        self.web, self.script, self.answers = web, [], {}
        self.settings = {"LLM_API_BASE": f"{web.url}/v1", "LLM_API_KEY": KEY, "LLM_MODEL": "mock"}
        web.routes[PATH] = self.answer

    @property
    def requests(self):
        return self.web.asked(PATH)

    @property
    def prompts(self):
        return [prompt_of(request) for request in self.requests]

    @property
    def steps(self):
        return [step_of(request) for request in self.requests]

    def answer(self, request):
        answer = self.script.pop(0) if self.script else self.answers.get(step_of(request), self.answers.get("any"))
        answer = answer(request) if callable(answer) else answer
        if isinstance(answer, Reply):
            return answer
        answer = sound_answer(request) if answer is None else answer
        text = answer if isinstance(answer, str) else json.dumps(answer)
        usage = {"prompt_tokens": len(prompt_of(request)) // 4, "completion_tokens": len(text) // 4}
        return completion(text, usage=usage)
