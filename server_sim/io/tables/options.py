"""What a person can say about a file that does not explain itself."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from server_sim.i18n import phrase as _
from server_sim.schema import About, FirstVersion, Keyword, Schema

MAX_COLUMNS = 300

_Commas = BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)


class ReadOptions(Schema):
    """What a person can say about a table that does not explain itself.

    Attributes:
        columns: A field's name for each column in order, or `field=heading` for some of them.
        date_order: "day_first" or "month_first", for dates such as 01/02/2026.
        time_unit: "seconds", "minutes" or "hours", for run times with no unit.
        decimal_mark: "point" or "comma", for numbers such as 1,234.
    """

    version: FirstVersion = 1
    columns: Annotated[
        tuple[Annotated[str, Field(max_length=200)], ...], Field(max_length=MAX_COLUMNS), _Commas
    ] = ()
    date_order: Annotated[
        Literal["day_first", "month_first"] | None,
        Keyword,
        About(
            _("Dates such as 01/02/2026"),
            choices={
                "day_first": _("The day comes first"),
                "month_first": _("The month comes first"),
            },
        ),
    ] = None
    time_unit: Annotated[
        Literal["seconds", "minutes", "hours"] | None,
        Keyword,
        About(
            _("Run times are in"),
            choices={"seconds": _("Seconds"), "minutes": _("Minutes"), "hours": _("Hours")},
        ),
    ] = None
    decimal_mark: Annotated[
        Literal["point", "comma"] | None,
        Keyword,
        About(_("Decimal mark"), choices={"point": _("Point: 1.5"), "comma": _("Comma: 1,5")}),
    ] = None
