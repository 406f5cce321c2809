"""Word files with styles and numbered lists, and the pieces of their text."""

from tests.reading.containers import docx, para, part, text_run

RAISED, LOWERED = '<vertAlign val="superscript"/>', '<vertAlign val="subscript"/>'
STYLES = part(
    "styles",
    f'<style styleId="Up"><rPr>{RAISED}</rPr></style><style styleId="Power"><basedOn val="Up"/></style>'
    '<style styleId="Gone"><rPr><strike/></rPr></style>'
    '<style styleId="Titel"><name val="Title"/></style><style styleId="Zitat"><name val="Quote"/></style>'
    '<style styleId="Code"><name val="Source Code"/></style><style styleId="Cap"><name val="caption"/></style>'
    '<style styleId="H1"><name val="heading 1"/><pPr><numPr><numId val="1"/></numPr></pPr></style>'
    '<style styleId="H2"><name val="heading 2"/><pPr><numPr><numId val="1"/></numPr></pPr></style>',
)
NUMBERING = part(
    "numbering",
    '<abstractNum abstractNumId="7"><lvl ilvl="0"><start val="1"/><lvlText val="%1."/></lvl>'
    '<lvl ilvl="1"><start val="1"/><pStyle val="H2"/><lvlText val="%1.%2"/></lvl>'
    '<lvl ilvl="2"><start val="1"/><numFmt val="lowerRoman"/><lvlText val="(%3)"/></lvl></abstractNum>'
    '<abstractNum abstractNumId="8"><lvl ilvl="0"><numFmt val="bullet"/><lvlText val="o"/></lvl></abstractNum>'
    '<num numId="1"><abstractNumId val="7"/></num><num numId="2"><abstractNumId val="8"/></num>'
    '<num numId="3"><abstractNumId val="7"/><lvlOverride ilvl="0"><startOverride val="10"/></lvlOverride></num>',
)


def word(body, **parts):
    named = {f"{name}.xml": content for name, content in parts.items()}
    return docx(body, {"styles.xml": STYLES, "numbering.xml": NUMBERING, **named})


def listed(text, level=0, number=1, more=""):
    return para(text, f'<numPr><ilvl val="{level}"/><numId val="{number}"/></numPr>{more}')


def field(instruction, result="", form=""):
    return (
        f'<r><fldChar fldCharType="begin"><ffData>{form}</ffData></fldChar></r><r><instrText>{instruction}</instrText>'
        f'</r><r><fldChar fldCharType="separate"/></r>{text_run(result)}<r><fldChar fldCharType="end"/></r>'
    )


def cell(text, options="", look=""):
    return f"<tc><tcPr>{options}</tcPr>{para(text_run(text, look))}</tc>"


def table(*rows):
    cells = ("".join(each if each.startswith("<") else cell(each) for each in row) for row in rows)
    return "<tbl>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</tbl>"
