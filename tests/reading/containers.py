"""Small Office, OpenDocument, EPUB and mail files, made on the spot."""

import io
import zipfile
from email.message import EmailMessage
from html import escape

LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_NAMES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [*((name, name) for name in ("office", "text", "table", "style")), ("draw", "drawing")]
)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def part(root, inside="", attributes=""):
    return f'<{root} xmlns="urn:office" xmlns:r="{LINKS}" {attributes}>{inside}</{root}>'


def links(*targets):
    """Each link's id is its target, and its kind is the target's name without digits, such as header or chart."""
    kinds = (target.rpartition("/")[2].partition(".")[0].rstrip("0123456789") for target in targets)
    entries = (
        f'<Relationship Id="{to}" Type="{LINKS}/{kind}" Target="{to}"/>'
        for to, kind in zip(targets, kinds, strict=True)
    )
    return part("Relationships", "".join(entries))


def with_parts(name, content, parts):
    """A part, with the others that it links to in its folder."""
    folder, _, file = name.rpartition("/")
    beside = {f"{folder}/{each}": inside for each, inside in parts.items()}
    return {name: content, f"{folder}/_rels/{file}.rels": links(*parts), **beside}


def docx(body, parts=None, others=None):
    document = part("document", f"<body>{body}</body>")
    return zipped(with_parts("word/document.xml", document, parts or {}) | (others or {}))


def text_run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{escape(text)}</t></r>"


def para(text, options=""):
    """`text` is plain, or a paragraph's runs."""
    return f"<p><pPr>{options}</pPr>{text if text.startswith('<') else text_run(text)}</p>"


def chart(title, categories, series, code="General"):
    def points(values):
        return "".join(f'<pt idx="{at}"><v>{value}</v></pt>' for at, value in enumerate(values) if value is not None)

    drawn = "".join(
        f"<ser><tx><v>{name}</v></tx><cat><strRef><strCache>{points(categories)}</strCache></strRef></cat>"
        f"<val><numRef><numCache><formatCode>{code}</formatCode>{points(values)}</numCache></numRef></val></ser>"
        for name, values in series.items()
    )
    heading = f"<title><tx><rich><p><r><t>{title}</t></r></p></rich></tx></title>"
    return part("chartSpace", f"<chart>{heading}<plotArea><barChart>{drawn}</barChart></plotArea></chart>")


def shape(*paragraphs, role=""):
    placeholder = f'<ph type="{role}"/>' * bool(role)
    text = "".join(each if each.startswith("<") else f"<p><r><t>{each}</t></r></p>" for each in paragraphs)
    return f"<sp><nvSpPr><nvPr>{placeholder}</nvPr></nvSpPr><txBody>{text}</txBody></sp>"


def slide(*shapes, attributes=""):
    return part("sld", f"<cSld><spTree>{''.join(shapes)}</spTree></cSld>", attributes)


def pptx(*slides):
    """Each slide comes with the parts that it links to. They are stored last to first."""
    names = [f"slides/slide{len(slides) - number}.xml" for number in range(len(slides))]
    listed = "".join(f'<sldId id="{256 + at}" r:id="{name}"/>' for at, name in enumerate(names))
    members = {
        "ppt/presentation.xml": part("presentation", f"<sldIdLst>{listed}</sldIdLst>"),
        "ppt/_rels/presentation.xml.rels": links(*names),
    }
    for name, (content, parts) in zip(names, slides, strict=True):
        members |= with_parts(f"ppt/{name}", content, parts)
    return zipped(members)


def saved(workbook):
    """An openpyxl workbook."""
    file = io.BytesIO()
    workbook.save(file)
    return file.getvalue()


def xlsx(rows, parts=None, options=""):
    """One sheet from its XML, for what openpyxl does not write."""
    book = part("workbook", f'{options}<sheets><sheet name="Data" r:id="worksheet1.xml"/></sheets>')
    sheet = part("worksheet", f"<sheetData>{rows}</sheetData>")
    return zipped(with_parts("xl/workbook.xml", book, {"worksheet1.xml": sheet, **(parts or {})}))


def open_document(kind, body, styles="", others=None):
    content = (
        f"<office:document-content {OPEN_NAMES}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return zipped({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content, **(others or {})})


def open_style(name, family, properties):
    return (
        f'<style:style style:name="{name}" style:family="{family}"><style:text-properties {properties}/></style:style>'
    )


def epub(chapters, others=None):
    """The chapters are listed in the manifest last to first, and in the spine in order."""
    items = [f'<item id="{name}" href="{name.replace(" ", "%20")}"/>' for name in reversed(chapters)]
    book = part(
        "package",
        "<metadata><title>The salt road</title><creator>Verrin Museum</creator><date>2019-06-04</date></metadata>"
        f'<manifest>{"".join(items)}<item id="css" href="book.css" media-type="text/css"/></manifest><spine>'
        + "".join(f'<itemref idref="{name}"/>' for name in chapters)
        + "</spine>",
    )
    head = '<?xml version="1.0"?><html><head><title/><link href="book.css" rel="stylesheet"/></head>'
    pages = {f"book/{name}": f"{head}<body>{body}</body></html>" for name, body in chapters.items() if body is not None}
    container = part("container", '<rootfiles><rootfile full-path="book/book.opf"/></rootfiles>')
    start = {"mimetype": "application/epub+zip", "META-INF/container.xml": container, "book/book.opf": book}
    return zipped(start | pages | (others or {}))


def mail(subject, text, *, sender="Office <office@example.org>", day="Tue, 05 Mar 2024 23:30:00 -0800", files=None):
    message = EmailMessage()
    message["From"], message["Date"], message["Subject"] = sender, day, subject
    message.set_content(text)
    for name, content in (files or {}).items():
        if isinstance(content, EmailMessage):
            message.add_attachment(content, filename=name)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def mbox(*messages):
    for number, each in enumerate(
        each for message in messages for each in message.walk() if each.get_content_maintype() == "multipart"
    ):
        each.set_boundary(f"part{number}")  # or they would differ from run to run
    escaped = (bytes(message).replace(b"\nFrom ", b"\n>From ") for message in messages)
    return b"".join(b"From MAILER-DAEMON Tue Mar  5 23:30:00 2024\n" + each + b"\n" for each in escaped)
