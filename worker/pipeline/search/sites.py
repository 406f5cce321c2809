"""What kind of source an address is, and how far its site is trusted. The list is in sites.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ledger.records.sources import Source
from queue_specs.environment import Settings, workspace_root
from queue_specs.errors import InputError
from queue_specs.plan import SourceType
from worker.pipeline.search.urls import domain_name, host_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

BY_TYPE: dict[SourceType, float] = {
    "paper": 0.75,
    "database": 0.65,
    "documentation": 0.6,
    "news": 0.55,
    "pdf": 0.55,
    "web_page": 0.5,
    "social_media": 0.25,
}
"""The reliability of a site that is on no list."""
LOCAL, RETRACTED = 0.7, 0.1
_DOCUMENTATION_HOST = re.compile(r"(docs?|developers?|devdocs|manual|reference)\.")
_DOCUMENTATION_PATH = re.compile(r"(/[a-z]{2}(-[a-z]{2})?)?/(docs?|documentation|manual|api-reference)(/|$)")


class SiteSettings(Settings):
    sites_file: Path | None = None
    """A TOML file with your own ratings of sites."""


class Group(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    reliability: float = Field(ge=0, le=1)
    type: SourceType | None = None
    domains: list[str]


@dataclass(frozen=True)
class Sites:
    own: dict[str, Group]
    built_in: dict[str, Group]

    @classmethod
    def load(cls) -> "Sites":
        file = SiteSettings.load().sites_file
        return cls(_groups(workspace_root() / file.expanduser()) if file else {}, _built_in())

    def judge(self, url: str, known_type: SourceType | None = None) -> tuple[SourceType, float]:
        """`known_type` is what a provider or the bytes have shown."""
        host = host_of(url)
        group = _group_of(host, self.own) or _group_of(host, self.built_in)
        listed_type = group.type if group else None
        if known_type == "pdf" and listed_type:
            known_type = None  # a journal's PDF is a paper
        kind = known_type or listed_type or _type_by_address(host, urlsplit(url).path.lower())
        return kind, group.reliability if group else BY_TYPE[kind]

    def describe(self, source: Source, url: str, known_type: SourceType | None = None) -> None:
        source.site = site_of(url)
        source.type, reliability = self.judge(url, known_type)
        source.reliability = RETRACTED if source.retracted else reliability


process_sites = cache(Sites.load)


def site_of(url: str) -> str:
    """The registered domain, else the host. What has no host, such as a local path, is a site of its own."""
    host = host_of(url)
    return _parts(host)[0] if host else url


def is_suffix(domain: str) -> bool:
    """As `gov` and `nhs.uk` are: a registry's ending, and no one site."""
    return "." not in domain or _parts(domain)[1] == domain


@lru_cache(4096)
def _parts(host: str) -> tuple[str, str]:
    """The site, and the public suffix if a registry runs it."""
    if "." not in host or ":" in host or host.replace(".", "").isdigit():
        return host, ""
    parts = _suffix_list()(host)
    return parts.top_domain_under_public_suffix or host, "" if parts.is_private else parts.suffix


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list only. Its private part makes each author's pages on github.io a site of their own.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def _group_of(host: str, groups: dict[str, Group]) -> Group | None:
    """The longest entry that the host lies in. `gov.*` stands for a country's real public suffix, such as gov.uk."""
    labels = host.split(".")
    for start in range(len(labels)):
        if group := groups.get(".".join(labels[start:])):
            return group
    suffix = _parts(host)[1].split(".")
    return groups.get(f"{suffix[-2]}.*") if len(suffix) > 1 else None


def _type_by_address(host: str, path: str) -> SourceType:
    if path.endswith(".pdf"):
        return "pdf"
    return "documentation" if _DOCUMENTATION_HOST.match(host) or _DOCUMENTATION_PATH.match(path) else "web_page"


@cache
def _built_in() -> dict[str, Group]:
    return _groups(Path(__file__).with_name("sites.toml"))


def _groups(file: Path) -> dict[str, Group]:
    remedy = "Correct the file, or NIGHTDESK_SITES_FILE."
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {getattr(error, 'strerror', None) or error}. {remedy}") from None
    groups: dict[str, Group] = {}
    for name, table in tables.items():
        try:
            group = Group.model_validate(table)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{file}: {'.'.join([name, *map(str, fault['loc'])])}: {fault['msg']}. {remedy}") from None
        groups |= dict.fromkeys(map(domain_name, group.domains), group)
    return groups
