"""Samples, and ways to make and compare files and sites."""

import io
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

from django.db import connection

DATA_SETS = Path(__file__).parent / "samples/datasets"
MARKS = """member,title,year,rating (out of 5),date,imdb_id,notes
mei,《花样年华》,2000年,★★★★☆,2023年2月14日,https://www.imdb.com/title/tt0118694/,楼梯
Zoë Lin,"Good Bye, Lenin!",2003,"3,5",24.12.2022,,"Pickles,
so many"
MEI,2046,2004,8/10,,212712,
"""


def files_of(name):
    path = DATA_SETS / name
    if path.is_dir():
        return {file.name: file.read_bytes() for file in sorted(path.iterdir())}
    with zipfile.ZipFile(path) as archive:
        return {Path(entry).name: archive.read(entry) for entry in archive.namelist()}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def workbook_parts(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{kind}/%s" Target="%s"/></Relationships>'
    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": link % ("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets><sheet name="a" r:id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": link % ("worksheet", "worksheets/sheet1.xml"),
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}</sheetData></worksheet>",
    }
    return {name: text.encode() for name, text in parts.items()}


def whole_database():
    with connection.cursor() as cursor:
        return {
            table: (cursor.execute(f'SELECT * FROM "{table}"'), set(cursor.fetchall()))[1]
            for table in connection.introspection.table_names()
        }
