"""What every JSON export starts with."""

from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel

from games.labels.models import HistoryItem, Labels
from server_sim.schema import FirstVersion

FORMAT = "server-commons"


class Archive(BaseModel):
    format: Literal["server-commons"] = "server-commons"
    version: FirstVersion = 1
    labels: Labels
    created_at: AwareDatetime

    @staticmethod
    def heading(item: HistoryItem, *, for_others: bool) -> dict[str, Any]:
        private = {} if for_others else {"note": item.note, "tags": item.tag_list}
        return {
            "labels": Labels.parse({"title": item.title, **private}),
            "created_at": item.created_at,
        }

    @staticmethod
    def about(item: HistoryItem, *, for_others: bool) -> dict[str, object]:
        private = {} if for_others else {"note": item.note, "tags": ", ".join(item.tag_list)}
        return {"title": item.title, "created_at": item.created_at.isoformat(), **private}
