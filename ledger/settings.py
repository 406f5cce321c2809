"""Where the ledger is."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from queue_specs.environment import Settings


def server_url(*schemes: str) -> AfterValidator:
    """The drivers' own errors would quote the URL, password and all."""

    def check(url: str) -> str:
        try:
            parts = urlsplit(url)
            valid = parts.scheme.partition("+")[0] in schemes and parts.port != 0 and url.count("@") < 2
        except ValueError:
            valid = False
        if not valid or re.search(r"%(?![0-9a-fA-F]{2})|[\s#]", url):
            form = f"{schemes[0]}://user:password@host:port/database"
            raise ValueError(f"not a URL like {form}, with signs in the password percent-encoded")
        return url

    return AfterValidator(check)


class LedgerSettings(Settings):
    database_url: Annotated[str, server_url("postgresql", "postgres")] | None = Field(None, repr=False)
    """Your own Postgres, as `postgresql://…`, in place of the embedded one."""
