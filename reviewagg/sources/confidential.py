"""Tells from its name whether a field is hidden from authors, where the source does not say."""

import re
from functools import lru_cache

_CONFIDENTIAL = re.compile(
    r"confidential|private|hidden from|invisible|(not|n['’]t|never) (be )?(visible|shown|sent|seen)"
    r"|not (shared|for (the )?authors?)|\b(pc|chairs?|committee)[ -]only|^com(pc|adm)$",
    re.IGNORECASE,
)
_FOR_COMMITTEE = re.compile(
    r"\b(for|to) (the )?(s?pcs?|tpc|s?acs?|(area |program(me)? )?(chairs?|committee)"
    r"|meta.?reviewers?|editors?|administrators?|organi[sz]ers?)\b",
    re.IGNORECASE,
)
_FOR_AUTHORS = re.compile(r"(comments?|feedback|visible) (for|to) (the )?authors?", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_confidential(name: str) -> bool:
    name = name.replace("_", " ")
    for_committee_alone = _FOR_COMMITTEE.search(name) and not _FOR_AUTHORS.search(name)
    return bool(for_committee_alone or _CONFIDENTIAL.search(name))
