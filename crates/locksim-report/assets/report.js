// Starts the page of a finished run.

function showReport() {
  /** @type {[string, Data]} */
  const [title, data] = JSON.parse(document.getElementById("report")?.textContent ?? "");
  const events = counted(new Set(data.dots.map((dot) => dot.seq)).size, "event");
  const facts = [data.topology, `seed ${data.seed}`, span(data.end - data.origin), events];
  const view = new TimelineView(data);
  document.title = `${title} · locksim`;
  document.body.append(
    make("header", "", make("h1", "", title), verdictBadge(data), make("p", "", facts.join(" · "))),
    view.element,
  );
  if (data.findings.length > 0) view.choose({ finding: data.findings[0] });
}

showReport();
