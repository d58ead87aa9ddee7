// The certificate's layout. All words come translated from certificate.py, as data that is never read as markup.
#let data = json(bytes(sys.inputs.data))
#let (accent, muted, rule) = (rgb("#922e21"), luma(75), 0.4pt + luma(170))
#let mono(size, lines) = text(font: "DejaVu Sans Mono", size: size, ligatures: false, lines.join(linebreak()))

#set document(title: data.heading + " " + data.code, author: data.archive)
#set page(paper: "a4", margin: (x: 15mm, y: 13mm))
#set text(font: ("Libertinus Serif", "DejaVu Sans Mono"), size: 10pt, lang: data.language, hyphenate: false)
#set par(leading: 0.48em, spacing: 0.6em)
#show heading: set text(fill: accent, weight: "semibold")
#show heading.where(level: 1): set text(size: 20pt)
#show heading.where(level: 2): set text(size: 12pt)
#show heading: set block(above: 0.85em, below: 0.5em)

#let facts(rows) = grid(
  columns: (27mm, 1fr),
  inset: (y: 3.4pt),
  column-gutter: 2mm,
  ..rows
    .map(row => (
      text(fill: muted, row.label),
      (if row.text != "" { row.text }, if row.code != () { mono(8pt, row.code) })
        .filter(part => part != none)
        .join(linebreak()),
    ))
    .flatten(),
)

// Only the top is shown. The package has all of it.
#let screenshot() = block(width: 66mm, {
  block(width: 100%, height: 41.25mm, clip: true, stroke: rule, below: 4pt, {
    let (width, height) = data.screenshot_size
    place(top, image("screenshot.png", width: 66mm, height: 66mm * height / width, alt: data.screenshot_caption))
  })
  text(size: 8pt, fill: muted, data.screenshot_caption)
})

#let body = {
  grid(
    columns: (1fr, auto),
    column-gutter: 6mm,
    align: (left + bottom, right + bottom),
    [#text(fill: muted, data.archive) #heading(data.heading)], mono(16pt, (data.code,)),
  )
  line(length: 100%, stroke: 0.8pt + accent)
  text(size: 11pt, data.summary)
  v(2pt)
  facts(data.addresses)
  v(-0.6em)
  if data.screenshot_size == none { facts(data.capture) } else {
    grid(columns: (1fr, auto), column-gutter: 5mm, facts(data.capture), pad(top: 3pt, screenshot()))
  }
  line(length: 100%, stroke: rule)
  facts(data.proof)
  heading(level: 2, data.check_heading)
  text(size: 9pt, data.check_text)
  block(width: 100%, fill: luma(245), inset: 5pt, {
    set par(leading: 3pt)
    mono(6.9pt, data.commands)
  })
  text(size: 8pt, fill: muted, data.footer)
}

// Whatever is too long for the page is set smaller, so that there is never a second one.
#layout(page => {
  let height = measure(block(width: page.width, body)).height
  let factor = calc.min(1, page.height / height)
  place(top + center, scale(factor * 100%, reflow: true, block(width: page.width, height: height, align(left, body))))
})
