from datetime import date

import pytest

from tests.reading.container_samples import mailbox
from tests.reading.containers import mail
from worker.pipeline.read import UnreadableError, parse, read
from worker.pipeline.read.limits import MAX_NESTING

OFFICE = "Office <office@example.org>"


def body(content):
    return [block.text for block in parse(content, name="a.eml").blocks[2:]]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_mail_is_known_by_its_sender_its_own_day_and_its_subject(encoding, newline):
    source = bytes(mail("Gästezimmer", "It costs £31.")).decode().replace("\n", newline)
    snapshot = read(source.encode(encoding), name="a.eml")
    assert (snapshot.title, snapshot.issuer, snapshot.published) == ("Gästezimmer", OFFICE, date(2024, 3, 5))
    assert snapshot.text.endswith("-0800\n\nIt costs £31.")


def test_each_mail_and_attachment_of_a_mailbox_keeps_its_identity():
    snapshot = read(mailbox(), name="a.mbox")
    assert [(part.path, part.title, part.issuer, part.dated) for part in snapshot.parts] == [
        ("mail 1", "Gästezimmer", OFFICE, "2024-03-05"),
        ("mail 1/rates.docx", "", "", ""),
        ("mail 1/fwd.eml", "Earlier", "a@example.org", "2024-03-05"),
        ("mail 2", "Re: Gästezimmer", OFFICE, "2024-05-02"),
    ]
    assert (snapshot.issuer, snapshot.dated) == ("", "")
    assert snapshot.heading_at(snapshot.text.index("A night")) == "Attachment: rates.docx"
    kinds = [snapshot.block_at(snapshot.text.index(text)).kind for text in ("From now on", "Is it £31?")]
    assert kinds == ["paragraph", "quotation"]


def test_of_two_forms_the_html_is_read_without_its_hidden_and_struck_words():
    message = mail("Rate", "Now 25 31 pounds.")
    message.add_alternative('<div style="display:none">Open me</div><p>Now <s>25</s> 31 pounds.</p>', subtype="html")
    assert body(bytes(message)) == ["Now 31 pounds."]


def test_stated_encodings_and_flowed_lines_are_undone():
    content = (
        b"From: =?iso-8859-1?q?B=FCro?= <a@example.org>\nSubject: Caf\xc3\xa9\n"
        b"Content-Transfer-Encoding: quoted-printable\n"
        b"Content-Type: text/plain; charset=iso-8859-1; format=flowed\n\nGive 50 =B5g to=20\nBrenn.\n"
    )
    snapshot = read(content, name="a.eml")
    assert (snapshot.title, snapshot.issuer, body(content)) == (
        "Café",
        "Büro <a@example.org>",
        ["Give 50 µg to Brenn."],
    )


def test_an_attachment_is_read_by_its_name_and_one_that_cannot_be_is_told():
    message = mail("Files", "See.", files={"scan.gif": b"GIF89a" + bytes(50)})
    message.add_attachment(b"Port,Fee\nBrenn,4\n", "application", "vnd.ms-excel", filename="C:\\out\\fees.csv")
    message.add_attachment(b"GIF89a", "image", "gif", disposition="inline", filename="logo.gif")
    document = parse(bytes(message), name="a.eml")
    assert [block.text for block in document.blocks[2:]] == ["See.", "Attachment: fees.csv", "Port: Brenn; Fee: 4"]
    assert [(each.part, each.kind, each.whole) for each in document.notices] == [("scan.gif", "unsupported", False)]


def test_an_encrypted_or_cut_mail_says_so():
    locked = bytes(mail("Secret", "-----BEGIN PGP MESSAGE-----\n\nabc\n"))
    cut = bytes(mail("Files", "See.", files={"a.txt": b"word " * 100}))[:-200]
    assert [parse(content, name="a.eml").notices[0].kind for content in (locked, cut)] == ["encrypted", "damaged"]


def test_a_mail_with_broken_headers_does_not_cost_the_mailbox():
    broken = b"From x Tue Mar  5 23:30:00 2024\nContent-Type: text/plain; name*=a\x00b''%ff\n\nText.\n\n"
    document = parse(broken + mailbox(), name="a.mbox")
    assert [(each.kind, each.part) for each in document.notices] == [("damaged", "mail 1")]
    assert document.parts[-1].path == "mail 3"


def test_mail_inside_mail_is_followed_only_so_far():
    message = mail("Innermost", "Too deep.")
    for depth in range(MAX_NESTING + 1):
        message = mail(f"Fwd {depth}", "See.", files={"fwd.eml": message})
    document = parse(bytes(message), name="a.eml")
    assert (len(document.parts), [each.kind for each in document.notices]) == (MAX_NESTING, ["too_large"])


@pytest.mark.parametrize("depth", [30, 1500])
def test_parts_that_are_nested_without_end_are_refused(depth):
    content = "".join(f"Content-Type: multipart/mixed; boundary=b{each}\n\n--b{each}\n" for each in range(depth))
    with pytest.raises(UnreadableError, match="nested too deeply"):
        read(content.encode(), name="a.eml")
