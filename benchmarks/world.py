"""A made-up web for a night's work: a search engine, pages on many hosts and a model, each with its own delay."""

import random
import re
import time
from collections import Counter

from tests.support.chat import PATH as CHAT_PATH
from tests.support.chat import Chat
from tests.support.web import Reply, Request, Web

HOSTS = 16
PAGES_FOR_EACH_TOPIC = 14
SECTIONS = 8
_SYLLABLES = "ba ce di fo gu ha ke li mo nu pa re si to vu za".split()
_THINGS = "harbour bridge market railway library orchard reservoir foundry school theatre canal hospital".split()
_DEEDS = "expanded reopened closed moved modernised surveyed restored divided enlarged inspected".split()
_CAUSES = "a long drought|new trade rules|a rise in rents|the spring floods|a shortage of timber|a local vote".split(
    "|"
)


def town(number: int) -> str:
    return "".join(_SYLLABLES[(number * 7919 >> shift) % 16] for shift in (0, 4, 8, 12)).capitalize() + "ton"


def question(topic: int) -> str:
    return f"Why was the {_THINGS[topic % len(_THINGS)]} of {town(topic)} rebuilt?"


def _page(topic: int, number: int) -> str:
    """About 12 kB in sections, of which one is on the topic."""
    dice, sections = random.Random(f"{topic} {number}"), []
    for section in range(SECTIONS):
        place = town(topic if section == number % SECTIONS else dice.randrange(30_000, 60_000))
        sentences = [
            f"The {dice.choice(_THINGS)} of {place} was {dice.choice(_DEEDS)} in {dice.randrange(1800, 2000)} after "
            f"{dice.choice(_CAUSES)}, and the council's records count {dice.randrange(20, 900)} people at work there."
            for _ in range(11)
        ]
        if place == town(topic):
            sentences[3] = f"{question(topic)[8:-9].capitalize()} was rebuilt because of {dice.choice(_CAUSES)}."
        sections.append(f"<h2>{place}</h2><p>{' '.join(sentences[:5])}</p><p>{' '.join(sentences[5:])}</p>")
    body = f"<article>{''.join(sections)}</article>"
    return f"<html><head><title>Gazetteer {number}</title></head><body>{body}</body></html>"


class World:
    def __init__(self, topics: int, *, delay: float, model_delay: float, trouble: float) -> None:
        self._hosts = [Web(f"127.0.2.{number + 1}") for number in range(HOSTS)]
        self._services, self._delay, self._trouble = Web(), delay, trouble
        self._topics = {town(topic).lower(): topic for topic in range(topics)}
        self.chat = Chat(self._services)
        self.chat.answers["any"] = lambda _: time.sleep(model_delay)
        self.settings = self._services.searxng([]) | self.chat.settings
        self._services.routes["/search"] = self._search

    def paid_calls(self) -> Counter[str]:
        paid = [request for request in self._services.requests if request.path in ("/search", CHAT_PATH)]
        return Counter(request.query.get("q") or request.body.decode() for request in paid)

    def close(self) -> None:
        for web in (*self._hosts, self._services):
            web.close()

    def _search(self, request: Request) -> Reply:
        time.sleep(self._delay)
        named = [self._topics[word] for word in re.findall(r"\w+", request.query["q"].lower()) if word in self._topics]
        results = []
        for number in random.Random(request.query["q"]).sample(range(PAGES_FOR_EACH_TOPIC), 10 if named else 0):
            host, path = self._hosts[(named[0] + number) % HOSTS], f"/{named[0]}/{number}"
            host.routes[path] = self._serve_page
            results.append({"url": host.url + path, "title": town(named[0]), "content": ""})
        return Reply({"results": results, "unresponsive_engines": []})

    def _serve_page(self, request: Request) -> Reply:
        time.sleep(self._delay)
        dice = random.Random(request.path)
        if dice.random() < self._trouble:
            if (status := dice.choice([404, 500, 302, 0])) == 0:
                self._services.closing.wait(600)
            return Reply("", status or 500, {"Location": request.path})
        if request.headers.get("if-none-match"):
            return Reply(b"", 304)
        return Reply(
            _page(*map(int, request.path[1:].split("/"))), headers={"Content-Type": "text/html", "ETag": '"1"'}
        )
