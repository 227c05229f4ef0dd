"""What we keep of a platform's message."""

from typing import Annotated, Any, Literal

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from games.classroom.sanitising import sanitise_line
from games.courses.roster_files import RosterEntry
from server_sim.errors import InputError

_LTI = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
_MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"

_Id = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]
_Text = Annotated[str, BeforeValidator(lambda given: sanitise_line(str(given or "")))]


def _at(*path: str, default: Any = "") -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Person(BaseModel):
    """A member of a platform's course, as its roster lists them."""

    model_config = ConfigDict(populate_by_name=True, coerce_numbers_to_str=True)

    user_id: _Id
    name: _Text = ""
    email: _Text = ""
    lis_person_sourcedid: _Text = ""
    roles: list[str] = []
    status: str = "Active"

    @property
    def teaches(self) -> bool:
        """Only a role in this course counts: an institution's instructor may be a student here."""
        return self._has("Instructor") or self._has("ContentDeveloper")

    @property
    def studies(self) -> bool:
        return self._has("Learner") and not self.teaches and self.status == "Active"

    def entry(self) -> RosterEntry:
        """A platform may withhold any of it."""
        given = {"name": self.name[:120], "student_id": self.lis_person_sourcedid[:40]}
        try:
            return RosterEntry.parse(given | {"email": self.email})
        except InputError:
            return RosterEntry.model_construct(name=given["name"])

    def _has(self, role: str) -> bool:
        whole, within = (role, f"{_MEMBERSHIP}#{role}"), f"{_MEMBERSHIP}/{role}#"
        return any(each in whole or each.startswith(within) for each in self.roles)


class DeepLinking(BaseModel):
    """The platform wants its `data` back."""

    deep_link_return_url: Annotated[str, Field(pattern=r"^https?://")]
    data: Any = None


class Launch(Person):
    version: Literal[1] = 1
    user_id: _Id = Field(validation_alias="sub")
    roles: list[str] = _at(_LTI + "roles", default=[])
    lis_person_sourcedid: _Text = _at(_LTI + "lis", "person_sourcedid")
    deployment_id: _Id = Field(validation_alias=_LTI + "deployment_id")
    context_id: _Id = Field(validation_alias=AliasPath(_LTI + "context", "id"))
    context_title: _Text = _at(_LTI + "context", "title")
    activity: _Text = _at(_LTI + "custom", "activity")
    members_url: _Text = _at(_ROSTER, "context_memberships_url")
    line_items_url: _Text = _at(_GRADES, "lineitems")
    line_item_url: _Text = _at(_GRADES, "lineitem")
    scopes: list[_Text] = _at(_GRADES, "scope", default=[])
    # Only when a teacher is choosing what to link to.
    deep_linking: DeepLinking | None = _at(_DEEP_LINKING, default=None)
