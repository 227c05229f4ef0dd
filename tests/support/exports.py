import csv
import io

from games.history import transfer


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def exported(item, name, **options):
    with transfer.export(item, name, **options) as file:
        return file.read()
