from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import GetJsonSchemaHandler
from pydantic.fields import FieldInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from server_sim.i18n import Phrase


@dataclass(frozen=True, eq=False)
class About:
    """Annotates a field with its words, which forms and the API's documentation then share."""

    label: Phrase
    hint: Phrase | None = None
    choices: Mapping[str, Phrase] = field(default_factory=dict)

    @staticmethod
    def of(described: FieldInfo) -> "About | None":
        return next(
            (each for each in reversed(described.metadata) if isinstance(each, About)), None
        )

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return {**handler(schema), "description": str(self.hint or self.label)}
