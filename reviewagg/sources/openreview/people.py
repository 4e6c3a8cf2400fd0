"""What a chair's account can see: who is behind each signature, and who has which role."""

import re
from collections.abc import Iterator, Set

from reviewagg.records import Json, RoleName
from reviewagg.sources.notes import Note, fact
from reviewagg.sources.openreview.api import Api, NotAvailable
from reviewagg.sources.openreview.venue import VenueGroup

_PROFILES_PER_REQUEST = 1000


def people_facts(api: Api, group: VenueGroup, submission_name: str) -> Iterator[Note]:
    """In a handful of bulk requests. Whatever the account may not see is left out."""
    paper_groups = _paper_groups(api, group, submission_name)
    if not paper_groups:
        return
    facts = [*_assignments(group, paper_groups), *_program_chairs(api, group)]
    facts += _conflicts(api, group)
    yield from facts
    yield from _profiles(api, group, {note.fields["person"] for note in facts})


def _role(role: RoleName, paper: str | None, person: str) -> Note:
    return fact("role", role, paper, person, role=role, paper=paper, person=person)


def _paper_groups(api: Api, group: VenueGroup, submission_name: str) -> list[Json]:
    if group.api_version == 2:
        prefix = f"{group.venue}/{submission_name}"
        return api.optional_listing(
            lambda: api.v2.get_all_groups(prefix=prefix, domain=group.venue), "groups"
        )
    return api.optional_listing(
        lambda: api.v1.get_groups(regex=f"{group.venue}/Paper.*", stream=True), "groups"
    )


def _assignments(group: VenueGroup, paper_groups: list[Json]) -> Iterator[Note]:
    roles: dict[str, RoleName] = {
        group.settings.get("reviewers_name") or "Reviewers": "reviewer",
        group.settings.get("area_chairs_name") or "Area_Chairs": "area_chair",
        group.settings.get("authors_name") or "Authors": "author",
    }
    anonymous = (group.settings.get("reviewers_anon_name") or "Reviewer_", "AnonReviewer")
    members = {entry["id"]: entry.get("members") or [] for entry in paper_groups}
    for group_id, listed in members.items():
        place = re.fullmatch(r"\D+(\d+)/([^/]+)", group_id.removeprefix(f"{group.venue}/"))
        if not place:
            continue
        number, name = place.groups()
        if name in roles:
            # A member is a person, or the anonymous group that stands for one.
            people = (person for member in listed for person in members.get(member, [member]))
            yield from (_role(roles[name], number, p) for p in people if "/" not in p)
        elif name.startswith(anonymous) and listed and "/" not in listed[0]:
            yield fact("identity", group_id, signature=group_id, person=listed[0])


def _program_chairs(api: Api, group: VenueGroup) -> Iterator[Note]:
    group_id = group.settings.get("program_chairs_id") or f"{group.venue}/Program_Chairs"
    for found in api.optional_listing(lambda: group.client(api).get_groups(id=group_id), "groups"):
        yield from (_role("program_chair", None, member) for member in found.get("members") or ())


def _edges(api: Api, group: VenueGroup, invitation: str) -> Iterator[tuple[str, str]]:
    for found in api.optional_listing(
        lambda: group.client(api).get_grouped_edges(invitation, groupby="head", select="tail"),
        "groupedEdges",
    ):
        yield from ((found["id"]["head"], edge["tail"]) for edge in found["values"])


def _conflicts(api: Api, group: VenueGroup) -> Iterator[Note]:
    for committee in ("Reviewers", "Area_Chairs", "Senior_Area_Chairs"):
        invitation = group.settings.get(f"{committee.lower()}_conflict_id")
        for paper_id, person in _edges(
            api, group, invitation or f"{group.venue}/{committee}/-/Conflict"
        ):
            yield _role("conflict", paper_id, person)


def _profiles(api: Api, group: VenueGroup, people: Set[str]) -> Iterator[Note]:
    """Joins each person's aliases, and finds their address."""
    from openreview import tools

    invitation = group.settings.get("preferred_emails_id")
    preferred = dict(_edges(api, group, invitation)) if invitation else {}
    names = sorted(people)
    aliases: dict[str, set[str]] = {}
    contents: dict[str, Json] = {}
    for start in range(0, len(names), _PROFILES_PER_REQUEST):
        some = names[start : start + _PROFILES_PER_REQUEST]
        try:
            found = api.call(lambda: tools.get_profiles(api.v2, some, as_dict=True))  # noqa: B023
        except NotAvailable:
            return
        for name, profile in found.items():
            if profile:
                aliases.setdefault(profile.id, set()).add(name)
                contents[profile.id] = profile.content or {}

    for person, content in contents.items():
        spellings = sorted(content.get("names", ()), key=lambda name: not name.get("preferred"))
        # OpenReview masks an address that the account may not see, as ****@example.org.
        chosen = [preferred.get(person), content.get("preferredEmail")]
        emails = [e for e in (*chosen, *content.get("emailsConfirmed", ())) if e and "*" not in e]
        usernames = (name["username"] for name in spellings if name.get("username"))
        yield fact(
            "person",
            person,
            person=person,
            name=spellings[0].get("fullname") if spellings else None,
            email=emails[0] if emails else None,
            aliases=sorted({*aliases[person], *usernames, *emails}),
        )
