import csv
import io
from io import BytesIO

from games.history import import_export


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def exported(item, name, **options):
    with BytesIO(import_export.export(item, name, **options)) as file:
        return file.read()
