// The lists below a timeline. `reveal(event)` shows an event of the recorded track.

function sourceView(source) {
  if (!source) {
    return null;
  }
  const indent = Math.min(...source.lines.filter(Boolean).map((line) => line.search(/\S|$/)));
  return el("pre.faint.source", source.lines.map((line, index) => {
    const number = source.first + index;
    return el(number === source.line ? "mark" : "div",
      `${String(number).padStart(4)}  ${line.slice(indent)}`);
  }));
}

function partyView(party, reveal) {
  return [party.event >= 0 ? link(party.name, () => reveal(party.event)) : el("span", party.name),
    el("code", party.site), el("span.faint.small", party.masks)];
}

function hazardCard(hazard, reveal, show, tone = "bad") {
  const side = (role, party) => party && el("div.row", el("span.faint", role), partyView(party, reveal));
  const isDrawn = hazard.later?.event >= 0;
  return el("div.hazard.card.stack.tight",
    el("div.row", el(`span.badge.${tone}`, hazard.kind), el("h3", hazard.subject),
      el("span.faint.grow", `${counted(hazard.count, "time")}, first in frame ${hazard.first_frame}`),
      isDrawn ? el("button", {onclick: show}, "Show") : el("span.faint", "not on the timeline")),
    side("earlier", hazard.earlier), side("later", hazard.later), sourceView(hazard.later?.source),
    el("p", hazard.cause),
    hazard.rests_on_binding && el("p.faint.small", "This rests on the bound range; less of it may be touched."),
    el("pre", el("strong.good", "fix: "), hazard.fix));
}

function adviceCard(advice, reveal) {
  return el("div.advice.card.stack.tight",
    el("div.row", el("span.badge.notice", advice.kind), advice.where && partyView(advice.where, reveal),
      el("span.grow"),
      advice.calls_saved > 0 && el("strong.good", `saves ${counted(advice.calls_saved, "call")}`)),
    el("p", advice.text), sourceView(advice.where?.source),
    advice.code.length > 0 && el("pre", advice.code.join("\n")));
}

function unanalyzedCard(entry, reveal) {
  return el("div.card.stack.tight",
    el("div.row", el("h3", entry.subject), entry.where && partyView(entry.where, reveal),
      el("span.faint", counted(entry.count, "time"))),
    el("p", entry.reason));
}

function timesView({device, before, after}) {
  const optimized = new Map(after.labels);
  const labels = [...before.labels].sort((a, b) => b[1] - a[1]);
  const bar = (time) => el("div.bar", {style: `width: ${Math.round(200 * time / labels[0][1])}px`});
  const spread = ({low, high}) => `${milliseconds(low)} to ${milliseconds(high)}`;
  return [
    el("p.faint", `Medians of ${before.runs} and ${after.runs} replays on ${device}. The middle ` +
      `halves took ${spread(before)} as recorded, and ${spread(after)} optimized. ` +
      "A label's time is its sum over the trace."),
    labels.length > 0 && table(["Label", "As recorded", "Optimized", ""], labels, ([name, time]) => {
      const other = optimized.get(name) ?? 0;
      return [name, milliseconds(time), milliseconds(other), [bar(time), bar(other)]];
    })];
}

function comparisonView({outputs, differing, first_step: firstStep, shown}) {
  return el("section.panel.stack.tight",
    el("h2", differing.length ? `${differing.length} of ${counted(outputs, "output")} differ`
      : `${counted(outputs, "output")} as expected`),
    firstStep && el("p", firstStep),
    differing.length > shown.length && pagedList(differing, (line) => el("p.faint", line)),
    el("div", shown.map(differenceView)));
}
