// The report comes as JSON, whose strings Typst never takes for markup.
#let report = json(bytes(sys.inputs.report))
#let shade = luma(242)

#set document(title: report.title, keywords: report.signature)
#set page(paper: "a4", margin: (x: 2cm, y: 2.2cm), numbering: "1")
#set text(size: 11pt, lang: report.language, font: report.fonts, hyphenate: false)
#set par(spacing: 1.15em)
#set list(spacing: 0.8em, indent: 0.4em)
#set enum(spacing: 0.8em, indent: 0.4em)
#set table(stroke: 0.4pt + luma(187), inset: 4.5pt, fill: (_, y) => if y == 0 { shade })
#show title: set text(size: if report.title.clusters().len() > 160 { 13pt } else { 19pt })
#show heading: set block(above: 1.3em, below: 0.8em)
#show quote: set block(above: 0.8em, below: 1.15em)
#show table: set text(size: 9.5pt)
#show link: set text(fill: rgb("1a56a0"))

// An address or a hash may be broken anywhere, or it would run off the page.
#let breakable(words) = {
  show regex("[!-~]{" + str(report.longest_word + 1) + ",}"): long => long.text.clusters().join(box())
  words
}
#let monospace = text.with(font: ("DejaVu Sans Mono", ..report.fonts), size: 0.8em, ligatures: false)

#let span((words, style, address, source)) = {
  let body = if words.len() > report.longest_word { breakable(words) } else { words }
  if style == "strong" { body = strong(body) }
  if style == "emphasis" { body = emph(body) }
  if style == "code" { body = monospace(body) }
  if style == "detail" { body = text(size: 0.85em, fill: luma(102), body) }
  if address != "" { link(address, body) } else if source != 0 { link(label("source-" + str(source)), body) } else { body }
}

#let directed(element, body) = {
  set text(dir: if element.rtl { rtl } else { ltr })
  body
}

#let words(paragraph) = {
  set text(lang: paragraph.language) if paragraph.language != ""
  paragraph.spans.map(span).join()
}

#let cell(paragraph) = directed(paragraph, block(width: 100%, words(paragraph)))

#let paragraph(own) = {
  let body = words(own)
  if own.role == "title" { title(body) }
  else if own.role == "heading" { heading(level: 1, body) }
  else if own.role == "subheading" { heading(level: 2, body) }
  else if own.role == "notice" { block(width: 100%, inset: 7pt, fill: rgb("fdf3dc"), par(body)) }
  else if own.role == "quotation" { quote(block: true, body) }
  else if own.role == "code" { block(width: 100%, inset: 7pt, below: 0.5em, fill: shade, sticky: true, monospace(body)) }
  else if own.role == "source" [#block(width: 100%, par(hanging-indent: 1.5em, body))#label("source-" + str(own.source))]
  else { par(body) }
}

#for element in report.elements {
  directed(element, if "items" in element {
    let items = element.items.map(cell)
    if element.first_number == 0 { list(..items) } else { enum(start: element.first_number, ..items) }
  } else if "rows" in element {
    table(
      columns: element.shares.map(share => share * 1fr),
      table.header(..element.header.map(cell)),
      ..element.rows.flatten().map(cell),
    )
  } else {
    paragraph(element)
  })
}
