from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Query, Router, Status
from ninja.security import HttpBearer
from pydantic import BaseModel

from frontend.api.auth import Request
from frontend.api.logs import LogEntry, log_entry
from frontend.presenters.links import link_to_machine
from frontend.slow_requests import FILES, UPLOADS, run_in_pool
from games.machines import dashboard, receiving, services, spans
from games.machines.models import Machine
from games.machines.sources import Stored
from server_sim.machines.advice import Job
from server_sim.schema import Name, Schema

router = Router(tags=["machines"])


class MachineToken(HttpBearer):
    """It opens one route, for one machine. An account's token does not open that route."""

    def authenticate(self, request: HttpRequest, token: str) -> int | None:
        return services.machine_with_token(token)


class MachineIn(Schema):
    name: Name


class MachineChange(Schema):
    """`shows_names` is about the shared link."""

    name: Name | None = None
    is_shared: bool | None = None
    shows_names: bool | None = None


class MachineOut(BaseModel):
    """`token` is for `server-sim monitor`, and is given only when it has just been made."""

    id: UUID
    name: str
    created_at: datetime
    page: str
    share_link: str | None
    shows_names: bool
    now: dashboard.Now
    token: str | None = None


class Received(BaseModel):
    """The other samples had been stored before."""

    new: int


@router.post(
    "/machines/samples",
    response=Received,
    auth=MachineToken(),
    summary="Send samples, with a machine's token",
)
def send_samples(request: HttpRequest, batch: receiving.Batch) -> Received:
    return Received(new=receiving.receive(request.auth, batch))  # type: ignore[attr-defined]


@router.get("/machines", response=list[MachineOut], summary="List your machines")
def list_machines(request: Request) -> list[MachineOut]:
    return [_out(request, machine) for machine in Machine.open_to(request.auth)]


@router.post("/machines", response={201: MachineOut}, summary="Add a machine, and get its token")
def add_machine(request: Request, machine: MachineIn) -> Status[MachineOut]:
    return Status(201, _out(request, *services.create(request.auth, machine.name)))


@router.get("/machines/{id}", response=MachineOut, summary="See who is on it now")
def read_machine(request: Request, id: UUID) -> MachineOut:
    return _out(request, _own(request, id))


@router.patch("/machines/{id}", response=MachineOut, summary="Rename it, or share it")
def change_machine(request: Request, id: UUID, change: MachineChange) -> MachineOut:
    services.change(machine := _own(request, id), **dict(change))
    return _out(request, machine)


@router.delete("/machines/{id}", response={204: None}, summary="Delete it, with its samples")
def delete_machine(request: Request, id: UUID) -> Status[None]:
    services.delete(_own(request, id))
    return Status(204, None)


@router.post("/machines/{id}/token", response=MachineOut, summary="Replace its token")
def replace_token(request: Request, id: UUID) -> MachineOut:
    return _out(request, machine := _own(request, id), services.replace_token(machine))


@router.get(
    "/machines/{id}/history", response=dashboard.Past, summary="Read a span's use and episodes"
)
def read_history(request: Request, id: UUID, span: Query[dashboard.Span]) -> dashboard.Past:
    return run_in_pool(FILES, dashboard.past_of, _source(request, id), span)


@router.post(
    "/machines/{id}/advice", response=dict[str, Any], summary="Ask how many workers to start"
)
def ask_for_advice(request: Request, id: UUID, job: Job) -> dict[str, Any]:
    """The answer has the keys of `server-sim advise --json`."""
    return dashboard.advice_on(_source(request, id), job)


@router.post("/machines/{id}/log", response={201: LogEntry}, summary="Make a job log of a span")
def make_log(request: Request, id: UUID, span: dashboard.Span) -> Status[LogEntry]:
    """The routes for logs can then replay it, follow a change up, or make a lesson of it."""
    log = run_in_pool(UPLOADS, spans.log_of, request.auth, _source(request, id), span)
    return Status(201, log_entry(log))


def _own(request: Request, id: UUID) -> Machine:
    return get_object_or_404(Machine.open_to(request.auth), uid=id)


def _source(request: Request, id: UUID) -> Stored:
    return Stored(_own(request, id), is_own=True)


def _out(request: Request, machine: Machine, token: str | None = None) -> MachineOut:
    return MachineOut(
        id=machine.uid,
        name=machine.name,
        created_at=machine.created_at,
        page=reverse("machine", args=[machine.uid]),
        share_link=link_to_machine(request, machine.share_token),
        shows_names=machine.shows_names,
        now=dashboard.now_of(Stored(machine, is_own=True)),
        token=token,
    )
