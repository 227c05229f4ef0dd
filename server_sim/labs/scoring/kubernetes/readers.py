"""Tell what kind of file the nodes and the pods are in."""

import re

import orjson

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import MAX_BYTES, check_file_size, parse_document
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.sheets import read_sheet
from server_sim.io.tables.unpacking import as_text
from server_sim.labs.lab import File, reading_of
from server_sim.labs.scoring.kubernetes import kubectl, tables
from server_sim.labs.scoring.kubernetes.inventory import Inventory

MAX_DOCUMENT_BYTES = 100_000_000
_OF_KUBECTL = re.compile(r"""(?m)^[\s\[{]*"?(apiVersion|items|kind|metadata)"?\s{0,9}:""")


def read_inventory(nodes: File, pods: File | None, reading: ReadOptions) -> Inventory:
    """Without `pods`, they are in the file of the nodes."""
    inventory = Inventory()
    with reading_of("input"):
        if (document := _document(nodes)) is None:
            tables.add_nodes(inventory, read_sheet(nodes, tables.HEADINGS, reading))
        else:
            kubectl.add_objects(inventory, document, ("Node",) if pods else ("Node", "Pod"))
        if not inventory.nodes:
            raise InputError.because(_("has no nodes that can take pods"))
    with reading_of("pods" if pods else "input"):
        if pods and (document := _document(pods)) is not None:
            kubectl.add_objects(inventory, document, ("Pod",))
        elif pods:
            tables.add_pods(inventory, read_sheet(pods, tables.HEADINGS, reading))
        if not inventory.pods:
            raise InputError.because(_("has no pods to place; give a file that has some"))
    inventory.check()
    return inventory


def _document(file: File) -> object:
    """None if it is a table."""
    with as_text(file, tables.HEADINGS) as text:
        is_a_document = _OF_KUBECTL.search(start := text.read(1000))
        content = (start + text.read(MAX_DOCUMENT_BYTES)).encode() if is_a_document else b""
    file.seek(0)
    check_file_size(len(content), MAX_DOCUMENT_BYTES)
    if len(content) <= MAX_BYTES:
        return parse_document(content) if content else None
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        cause = _(
            "line %(line)s: a file of this size must be whole and valid JSON", line=error.lineno
        )
        raise InputError.because(cause) from None
