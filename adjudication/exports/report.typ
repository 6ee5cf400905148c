// The report's blocks arrive as JSON. A string is only ever shown, and never evaluated.
#let data = json(bytes(sys.inputs.data))
#let muted = rgb("#526166")
#let accent = rgb("#0f5f6b")

#set document(title: data.title)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb", hyphenate: false)
#set page(paper: "a4", margin: 2cm, footer: context {
  set text(8pt, muted)
  grid(columns: (1fr, auto), gutter: 1em, data.footer, counter(page).display("1 of 1", both: true))
})
#show heading: set text(accent)
#show heading: set block(above: 1.4em, below: 0.7em)
#show title: set text(19pt, accent)

#let runs(all, faint: muted) = for run in all {
  let shown = run.text
  if run.bold { shown = strong(shown) }
  if run.small { shown = text(0.88em, faint, weight: "regular", shown) }
  shown
}

#let picture(it) = image(bytes(it.svg), format: "svg", width: it.width * 1pt, alt: it.description)

#let cell(it) = {
  let (fill, ink) = if it.heat == none { (none, none) } else { data.heat.at(it.heat).map(rgb) }
  let body = runs(it.text, faint: if ink == none { muted } else { ink })
  if ink != none { body = text(ink, body) }
  if it.rtl { body = { set text(dir: rtl); par(body) } }
  if it.header { body = text(weight: "semibold", body) }
  table.cell(
    fill: fill, breakable: it.long,
    align: (left: left, right: right, center: center).at(it.align)
      + if it.plot == none { top } else { horizon },
    ..if it.plot != none { (inset: (x: 4pt, y: 0pt)) },
    if it.plot == none { body } else { picture(it.plot) + body },
  )
}

#let label(body) = block(sticky: true, above: 1.2em, below: 0.6em, strong(body))

#let set_out(blocks) = for it in blocks {
  if it.kind == "Line" and it.level > 0 {
    if it.level == 1 { title(runs(it.text)) } else { heading(level: it.level - 1, runs(it.text)) }
  } else if it.kind == "Picture" {
    block(sticky: true, picture(it))
  } else if it.kind == "Grid" {
    if it.caption.len() > 0 { label(text(9.5pt, runs(it.caption))) }
    set text(if it.header_rows > 0 { 9pt } else { 10pt })
    set par(leading: 0.45em)
    let whole = table(
      columns: it.widths.map(width => width * 1pt),
      inset: 4pt,
      stroke: (_, y) => (
        top: if y == it.header_rows and y > 0 { 0.7pt + muted } else { 0.4pt + rgb("#d8dedd") },
        bottom: 0.4pt + rgb("#d8dedd"),
      ),
      ..if it.header_rows > 0 { (table.header(..it.rows.first().map(cell)),) },
      ..it.rows.slice(it.header_rows).flatten().map(cell),
    )
    // A small table stays on one page.
    context block(breakable: it.rows.len() > 8 or measure(whole).height > 7cm, whole)
  } else if it.style == "label" {
    label(runs(it.text))
  } else {
    set text(dir: if it.rtl { rtl } else { ltr })
    let body = runs(it.text)
    if it.style == "caption" { body = text(9.5pt, emph(body)) }
    if it.style == "answer" { body = text(11.5pt, body) }
    if it.style == "notice" {
      block(width: 100%, inset: 7pt, fill: rgb("#fbf3df"), body)
    } else if it.style == "bullet" {
      block(above: 0.8em, grid(columns: (1.5em, 1fr), "•", body))
    } else { par(body) }
  }
}

// Many systems or long names would push the cautions off the first page, so it shrinks a little.
#let on_one_page(body) = layout(room => {
  let at(size) = block(width: room.width / size, body)
  let fits(size) = size * measure(at(size)).height < room.height - 5pt
  let size = (1, 0.95, 0.9, 0.85, 0.8, 0.75).find(fits)
  if size in (1, none) { body } else { scale(size * 100%, reflow: true, at(size)) }
})

#let end = data.blocks.position(it => it.at("style", default: none) == "page")
#if end == none { set_out(data.blocks) } else {
  on_one_page(set_out(data.blocks.slice(0, end)))
  pagebreak(weak: true)
  set_out(data.blocks.slice(end + 1))
}
