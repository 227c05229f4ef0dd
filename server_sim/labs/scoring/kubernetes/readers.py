"""Tell what kind of file the nodes and the pods are in."""

import re

from server_sim.errors import InputError
from server_sim.i18n import phrase as _
from server_sim.io.documents import MAX_LARGE_BYTES, large_documents
from server_sim.io.tables.options import ReadOptions
from server_sim.io.tables.sheets import read_sheet
from server_sim.io.tables.unpacking import as_text
from server_sim.labs.lab import File, reading_of
from server_sim.labs.scoring.kubernetes import kubectl, tables
from server_sim.labs.scoring.kubernetes.inventory import Inventory

_ITEMS = re.compile(r"\napiVersion: v1\nitems:")
_OF_KUBECTL = re.compile(r"""(?m)^[\s\[{]*"?(apiVersion|items|kind|metadata)"?\s{0,9}:""")


def read_inventory(nodes: File, pods: File | None, reading: ReadOptions) -> Inventory:
    """Without `pods`, they are in the file of the nodes."""
    inventory = Inventory()
    with reading_of("input"):
        if not (documents := _documents(nodes)):
            tables.add_nodes(inventory, read_sheet(nodes, tables.HEADINGS, reading))
        else:
            kubectl.add_objects(inventory, documents, ("Node",) if pods else ("Node", "Pod"))
        if not inventory.nodes:
            raise InputError.because(_("has no nodes that can take pods"))
    with reading_of("pods" if pods else "input"):
        if pods and (documents := _documents(pods)):
            kubectl.add_objects(inventory, documents, ("Pod",))
        elif pods:
            tables.add_pods(inventory, read_sheet(pods, tables.HEADINGS, reading))
        if not inventory.pods:
            raise InputError.because(_("has no pods to place; give a file that has some"))
    inventory.check()
    return inventory


def _documents(file: File) -> list[object]:
    """There are none if it is a table."""
    with as_text(file, tables.HEADINGS) as text:
        if not _OF_KUBECTL.search(start := text.read(1000)):
            return []
        return list(large_documents(_apart(start + text.read(MAX_LARGE_BYTES))))


def _apart(text: str) -> str:
    """Two dumps in YAML, written to one file, have no line between them."""
    return _ITEMS.sub(r"\n---\g<0>", text)
