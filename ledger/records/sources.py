"""What a search finds and a fetch brings back."""

from collections.abc import Mapping
from datetime import date, datetime
from typing import Literal

from ledger.records.base import Record
from ledger.records.report import Reference
from ledger.records.snapshots import ReadingNotice
from queue_specs.plan import SourceType

RefetchResult = Literal["unchanged", "changed but quote present", "quote gone", "unreachable"]
FetchFailure = Literal["timed_out", "unreachable", "unusable", "run_out_of_time"]
"""`unusable` is any answer that gives no page, and any address that may not be fetched."""


class Fallback(Record):
    """What can be read of a paper whose publisher refuses it."""

    copies: list[str] = []
    """Its other addresses, best first."""
    abstract: str = ""
    abstract_url: str = ""
    """The index's record, which the abstract is from."""


class Hit(Record):
    url: str
    title: str = ""
    snippet: str = ""
    provider: str = ""
    """Those that found it, separated by commas."""
    published: date | None = None
    type: SourceType | None = None
    retracted: bool = False
    fallback: Fallback | None = None
    reference: Reference | None = None


class SearchResult(Record):
    """What the ledger keeps of one query's search."""

    query: int
    providers: list[str] = []
    """Those that answered. `error` says why any other did not."""
    hits: int = 0
    error: str = ""


class Fetch(Record):
    """One request for a URL. It has either a `blob`, the hash of the stored bytes, or an `error`."""

    url: str
    fetched_at: datetime
    final_url: str = ""
    status: int | None = None
    content_type: str = ""
    blob: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    error: str = ""
    """For people; code reads `failure` and `status`."""
    failure: FetchFailure | None = None
    outage: bool = False
    """The network or the server failed, as against a page that is gone, forbidden or useless."""
    rendered: bool = False
    """The server gave an empty shell, and `blob` is the page as a browser showed it."""


class Source(Record):
    """A page or a local file that a run knows of. A local file's `url` is its relative path."""

    id: int
    url: str
    title: str = ""
    site: str = ""
    type: SourceType = "web_page"
    reliability: float = 0.5
    published: date | None = None
    retracted: bool = False
    local: bool = False
    required: bool = False
    inherited: bool = False
    """A follow-up took it over from its earlier run, with its stored text."""
    fallback: Fallback | None = None
    reference: Reference | None = None
    """As an index of papers gave it. What the text itself states is in its snapshot."""
    abstract_only: bool = False
    """Its text came with a search result, so there is no page to fetch again."""
    ranks: dict[int, int] = {}
    """For each query that found it, its rank there, from 1."""
    state: Literal["candidate", "chosen", "read", "failed"] = "candidate"
    reason: str = ""
    """Why it failed or was passed over."""
    absent: bool = False
    """A file that an earlier run cited is no longer among the plan's documents."""
    chosen_for: dict[str, int] = {}
    """For each dimension that reads it, the cycle in which it was chosen."""
    fetch: Fetch | None = None
    snapshot: str | None = None
    notices: list[ReadingNotice] = []
    """What the reader said of a page. Those of local files are in the dossier's `unread_documents`."""
    renewed: bool = False
    """Review found the page changed, and the run took up its new text. That is done once for a page."""
    refetch: Fetch | None = None
    refetch_snapshot: str | None = None
    refetch_result: RefetchResult | None = None
    """The worst that became of any quote from it; None if it was not fetched again."""


SourcesById = Mapping[int, Source]
