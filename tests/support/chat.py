"""An OpenAI-compatible model on a test's web server. It answers each of Nightdesk's prompts as a sound model would."""

import json
import re

from tests.support.web import Reply

PATH = "/v1/chat/completions"
KEY = "sk-test-0123456789abcdef"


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
    """plan, extract, judge, steer, summary, section or check: told by the schema that every prompt shows."""
    schema = json.loads(re.search(r"JSON of this schema: (.*)", prompt_of(request))[1])
    steps = {"dimensions": "plan", "findings": "extract", "verdicts": "judge", "decision": "steer"}
    steps |= {"statements": "summary", "heading": "section", "ready": "check"}
    return steps[next(iter(schema["properties"]))]


def items_of(request):
    return {int(number): text for number, text in re.findall(r"^\[(\d+)\] (.*)", prompt_of(request), re.M)}


def sound_answer(request):
    prompt, items = prompt_of(request), items_of(request)
    statements = [
        {"text": re.sub(r" \(disputed by .*", "", text), "findings": [number], "kind": "observation"}
        for number, text in items.items()
    ]
    match step_of(request):
        case "plan":
            topic = " ".join(re.findall(r"\w{4,}", re.search(r"^Question: (.*)", prompt, re.M)[1].lower())[:5])
            names = re.search(r"^Given dimensions: (.*)", prompt, re.M)[1].split("; ")
            return {"dimensions": [{"name": n, "questions": [], "queries": [f"{topic} {n} explained"]} for n in names]}
        case "extract":
            # Without the last full stop, the claim is the model's own and has to be judged.
            claims = {number: re.sub(r"^\(.*?\) ", "", text).rstrip(".") for number, text in list(items.items())[:3]}
            chosen = [{"sentences": [n], "relevance": 0.9, "claim": claim} for n, claim in claims.items()]
            return {"findings": [{**each, "kind": "observation"} for each in chosen]}
        case "judge":
            return {"verdicts": [{"pair": number, "verdict": "supported"} for number in items]}
        case "steer":
            return {"decision": "stop", "reason": "The question is answered.", "missing": []}
        case "summary":
            return {"statements": statements[:2]}
        case "section":
            return {"heading": re.search(r"^Section: (.*)", prompt, re.M)[1], "statements": statements[:6]}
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
