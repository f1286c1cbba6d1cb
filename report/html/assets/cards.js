// The cards of findings and advice. `page` is the TraceView that they act on.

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

function partyView(party, page) {
  return party && [
    party.event >= 0 ? link(party.name, () => page.reveal(party.event)) : el("span", party.name),
    el("code", party.site), el("span.faint.small", joined(party.queue && `on ${party.queue}`, party.masks))];
}

function codeView({code, difference}) {
  const tint = (line) => ({"- ": "bad", "+ ": "good"})[line.slice(0, 2)] ?? "faint";
  return [
    difference.length > 0 && el("pre.changed", difference.map((line) => el(`div.${tint(line)}`, line))),
    code.length > 0 && [
      el("div.row", el("span.faint.small.grow", difference.length ? "The whole call" : "The code"),
        copyButton("Copy code", code.join("\n"))),
      el("pre.code", code.map((line) => el("div", line || " ")))]];
}

function resourcesView(verb, resources, page, otherNames = []) {
  const names = new Set(resources.map((resource) => page.data.resources[resource].name));
  const items = [...resources, ...otherNames.filter((name) => !names.has(name))];
  return items.length > 0 && el("div.resources.row", el("span.faint", `${verb} ${counted(items.length, "resource")}`),
    firstFew(items, 12, (item) => typeof item === "string" ? el("span", item) : page.resourceLink(item)));
}

// A line for each way that the program gets to the site.
function callersView(actors, page) {
  const ways = new Set(actors.map((actor) => {
    const {callers, wrappers} = page.track.actors[actor];
    return joined(callers.length > 0 && `called from ${callers.join(" ← ")}`,
      wrappers.length > 0 && `issued through ${wrappers.toReversed().join(" → ")}`);
  }).filter(Boolean));
  return ways.size > 0 && el("div.callers.stack.tight", firstFew([...ways], 3, (way) => el("code.faint", way)));
}

// What all runs of a site name, and who calls it.
function siteView(where, page) {
  if (!where) {
    return null;
  }
  const {track} = page;
  const lists = new Map(where.runs.map((event) => [track.list[event], event]));
  const resources = new Set([...lists.values()].flatMap((event) =>
    track.touchesOf(event).map(({resource}) => resource).filter(Boolean)));
  return [resourcesView("touches", [...resources], page),
    callersView([...new Set([...where.actors, ...where.runs.map((event) => track.actor[event])])], page)];
}

const hazardSubject = (hazard, data) =>
  [hazard.resource ? data.resources[hazard.resource].name : hazard.name, hazard.part].filter(Boolean).join(" ");

function hazardCard(hazard, page, isShown = false) {
  const side = (role, party) => party && [
    el("div.row", el("span.faint", role), partyView(party, page)), sourceView(party.source),
    callersView(party.actors, page)];
  const tone = page.data.warnings.includes(hazard) ? "notice" : "bad";
  const others = hazard.also_on.length > 0 && !hazard.resource ? [hazard.name, ...hazard.also_on] : hazard.also_on;
  return el("div.hazard.card.stack.tight",
    el("div.row", el(`span.badge.${tone}`, hazard.kind), el("h3", hazardSubject(hazard, page.data)),
      el("span.faint.grow", `${counted(hazard.count, "time")}, first in frame ${hazard.first_frame}`),
      hazard.later?.event >= 0 ? !isShown && el("button", {onclick: () => page.showHazard(hazard)}, "Show")
        : el("span.faint", "not on the timeline")),
    el("p", hazard.cause),
    el("p", el("strong.good", "fix: "), hazard.fix,
      hazard.code.length > 0 && el("span.faint", hazard.is_proved ? " (proved on this trace)" : " (not proved)")),
    side("earlier", hazard.earlier), side("later", hazard.later),
    resourcesView("on", hazard.resources, page, others),
    hazard.rests_on_binding && el("p.faint.small", "This rests on the bound range; less of it may be touched."),
    codeView(hazard));
}

const editPlace = ({where}) => where?.site ?? "";

function changeText({id, title, edits}) {
  return [`${title} (${id})`, ...edits.flatMap((edit) =>
    [`${editPlace(edit)}: ${edit.text}`, ...edit.code.map((line) => `    ${line}`)])].join("\n");
}

function changeGain({calls_saved: calls, gpu_ms_saved: time, mends}, times) {
  const timeText = () => time === null ? "not timed" : Math.abs(time) <= times.noise ? "time within the noise"
    : `${time > 0 ? "saves" : "costs"} ${milliseconds(Math.abs(time))}`;
  const tone = (times ? time > times.noise : calls > 0) ? "good" : "faint";
  return !mends && el(`strong.gain.${tone}`,
    joined(times && timeText(), calls > 0 ? `saves ${counted(calls, "call")}` : "saves no call"));
}

function changeCard(change, page) {
  const editView = (edit) => el("div.edit.stack.tight",
    el("div.row", el("strong", edit.text), partyView(edit.where, page),
      el("span.faint.small",
        change.mends ? `mends ${counted(edit.runs, "occurrence")}` : counted(edit.runs, "run"))),
    sourceView(edit.where?.source), siteView(edit.where, page), codeView(edit));
  return el("div.change.card.stack.tight",
    el("div.row", change.mends && el("span.badge.bad", "fix"), el("h3", change.title),
      el("code.faint.grow", change.id), changeGain(change, page.data.times),
      copyButton("Copy", changeText(change))),
    change.edits.map(editView));
}

function patternCard(pattern, page) {
  return el("div.pattern.card.stack.tight",
    el("div.row", el("span.badge.notice", pattern.kind), partyView(pattern.where, page), el("span.grow"),
      pattern.calls_saved > 0 && el("strong.gain.good", `may save ${counted(pattern.calls_saved, "call")}`)),
    el("h3", pattern.title),
    pattern.details.map((line) => el(line.startsWith(" ") ? "p.faint.small" : "p", line)),
    sourceView(pattern.where?.source), siteView(pattern.where, page));
}

// For what was not analyzed, and for a barrier that was left alone.
function reasonCard(entry, page) {
  return el("div.card.stack.tight",
    el("div.row", entry.subject && el("h3", entry.subject), partyView(entry.where, page),
      el("span.faint", counted(entry.count, "time"))),
    el("p", entry.reason), entry.where && callersView(entry.where.actors, page));
}
