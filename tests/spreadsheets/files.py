"""Generate xlsx and ods files."""

from datetime import date
from io import BytesIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "table", "text", "manifest")
)


def build_xlsx(worksheets, edit=lambda workbook: None):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in worksheets.items():
        worksheet = workbook.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    edit(workbook)
    workbook.save(output := BytesIO())
    return output.getvalue()


def format_ods_cell(value):
    """A string that starts with "<" is the cell's own XML."""
    match value:
        case None:
            return "<table:table-cell/>"
        case str() if value.startswith("<"):
            return value
        case str() if value.startswith("="):
            return f'<table:table-cell table:formula="of:{value}"/>'
        case bool():
            attributes = f'"boolean" office:boolean-value="{str(value).lower()}"'
        case int() | float():
            attributes = f'"float" office:value="{value}"'
        case date():
            attributes = f'"date" office:date-value="{value}"'
        case _:
            attributes = '"string"'
    text = f"<text:p>{escape(str(value))}</text:p>"
    return f"<table:table-cell office:value-type={attributes}>{text}</table:table-cell>"


def build_ods(worksheets):
    tables = "".join(
        f'<table:table table:name="{title}">'
        + "".join(
            f"<table:table-row>{''.join(map(format_ods_cell, row or [None]))}</table:table-row>"
            for row in rows
        )
        # LibreOffice pads a formatted worksheet to its full size.
        + '<table:table-row table:number-rows-repeated="1048000">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row></table:table>'
        for title, rows in worksheets.items()
    )
    return build_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {NAMESPACES}></manifest:manifest>",
            "content.xml": f"<office:document-content {NAMESPACES}><office:body>"
            f"<office:spreadsheet>{tables}</office:spreadsheet>"
            "</office:body></office:document-content>",
        }
    )


def build_zip(members):
    with ZipFile(output := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return output.getvalue()


def replace_in_zip(content, old, new):
    with ZipFile(BytesIO(content)) as archive:
        return build_zip({n: archive.read(n).replace(old, new) for n in archive.namelist()})
