// A trace's report: totals, timeline, findings, and the details of what is selected.

const framesText = ({frames}) => frames.length === 1 ? `frame ${frames[0].number}`
  : `frames ${frames[0].number}-${frames.at(-1).number}`;

function traceTiles(data, view) {
  const {tracks} = view;
  const {before, after, hazards, changes, patterns, times, comparison} = data;
  const isPart = tracks.some((track) => track.starts_late || track.ends_early || track.is_cut);
  const change = (title, key, note) => {
    const fewer = Math.round(100 * (1 - after[key] / before[key]));
    return tile(isPart ? `${title}, whole trace` : title, `${grouped(before[key])} → ${grouped(after[key])}`,
      joined(fewer > 0 && `${fewer}% fewer`, note));
  };
  const drawnCalls = tracks.map(({frames}) => grouped(frames.reduce((sum, {calls}) => sum + calls, 0)));
  const isWhole = data.complete && !data.is_stuck && data.unanalyzed.length === 0;
  const timeTile = () => {
    const isNoise = times.before.low <= times.after.high && times.after.low <= times.before.high;
    return tile("GPU time", `${milliseconds(times.before.median)} → ${milliseconds(times.after.median)}`,
      isNoise ? "within the noise" : "beyond the noise");
  };
  const occurrences = hazards.reduce((sum, hazard) => sum + hazard.count, 0);
  return el("div.tiles",
    tile("Hazards", grouped(hazards.length),
      joined(occurrences > 0 && counted(occurrences, "occurrence"),
        data.warnings.length > 0 && counted(data.warnings.length, "warning"),
        data.unanalyzed.length > 0 && `${data.unanalyzed.length} not analyzed`,
        !data.complete && "cut off", data.is_stuck && "stuck"),
      hazards.length ? "bad" : isWhole ? "good" : "notice"),
    tile("Changes to make", grouped(changes.length), changes.length + patterns.length > 0 &&
      link(joined(changes.length > 0 && "see them", patterns.length > 0 && counted(patterns.length, "pattern")),
        () => view.tabs.goTo(changes.length > 0 ? "Changes" : "Patterns"))),
    isPart && tracks[0].count > 0 && !tracks.some((track) => track.is_cut) &&
      tile(`Barrier calls, ${framesText(tracks[0])}`, drawnCalls.join(" → "), "as on the timeline"),
    change("Barrier calls", "barrier_calls", `lower bound ${grouped(data.lower_bound)}`),
    change("Dependencies", "dependencies"), change("Layout transitions", "transitions"),
    times && timeTile(),
    comparison && tile("Outputs that differ", grouped(comparison.differing.length),
      joined(`of ${grouped(comparison.outputs)}`, comparison.shortfalls.length > 0 && "incomplete"),
      comparison.differing.length + comparison.shortfalls.length ? "bad" : "good"));
}

const layoutText = ({layout, oldLayout}) => oldLayout ? `${oldLayout} → ${layout}` : layout;

function placeText(track, event) {
  const command = track.kind[event] === Kind.submit ? "" : `, command ${track.command[event] + 1}`;
  return track.kind[event] === Kind.host ? "" : `submission ${track.serial[event]}${command}`;
}

function traceNotices(data, tracks) {
  const cut = tracks.find((track) => track.is_cut);
  return [
    !data.complete && "The trace was cut off. This is its whole part; what the program did later was not checked.",
    data.is_stuck && "The trace is stuck: some work waits for what nothing signals. That work and all " +
      "behind it never ran, and was not checked.",
    cut && `The timeline ends in frame ${cut.frame.at(-1)}, after ${counted(cut.count, "event")}. ` +
      "report --frames A-B draws later frames.",
  ].map((text) => text && el("p.alert.panel.notice", text));
}

function changesLead({changes, saw_one_frame: sawOneFrame, times}) {
  const untimed = changes.filter((change) => change.gpu_ms_saved === null && !change.mends).length;
  return [changes.some(({mends}) => mends) && "Fixes come first.",
    times ? `Ranked by the GPU time that each saves on ${times.device}, ` +
      `where up to ${milliseconds(times.noise)} is noise.`
      : "Ranked by the barrier calls that each saves, not by time: report --time measures that.",
    times && untimed > 0 && `The last ${grouped(untimed)} were not timed, and are ranked by the calls that they save.`,
    "Each is proved on this trace, and may be made with or without the others.",
    sawOneFrame && "The trace shows no frame after another, so the barriers at its ends were kept.",
  ].filter(Boolean).join(" ");
}

class TraceView {
  constructor(data) {
    this.data = data;
    this.tracks = [new Track("As recorded", data.recorded, data, data.times?.before),
      new Track("Optimized", data.optimized, data, data.times?.after)];
    [this.track] = this.tracks;
    this.changeAt = new Map(data.changes.flatMap((change) =>
      change.edits.flatMap(({where}) => (where?.runs ?? []).map((event) => [event, change]))));
    this.details = el("section.details.panel.stack.tight", {"aria-live": "polite"},
      el("p.faint", "Select a command or a barrier on the timeline."));
    this.dock = el("section.dock.panel.stack.tight",
      {hidden: true, onkeydown: ({key}) => key === "Escape" && this.closeCard()});
    this.search = searchBox(this.track, (entry) => this.goTo(entry));
    this.timeline = new Timeline(data, this.tracks, this);
    this.chooseFirstView();
    this.tabs = tabs(this.pages());
    this.elements = [traceNotices(data, this.tracks), el("div.workspace", this.timeline.element, this.dock),
      el("div.columns", this.tabs.element, this.details)];
  }

  // The first hazard; or else the second frame, since the first holds the loading.
  chooseFirstView() {
    const {track} = this;
    const frame = track.frames[Math.min(1, track.frames.length - 1)];
    if (track.length > 100) {
      this.timeline.show(frame.from, frame.to);
    }
    const hazard = this.data.hazards.find(({later}) => later?.event >= 0);
    const {view} = this.timeline;
    if (hazard) {
      this.timeline.showHazard(hazard);
    } else {
      const advised = (this.data.changes[0]?.edits[0] ?? this.data.patterns[0])?.where?.runs ?? [];
      const isInView = (event) => track.position[event] >= view.from;
      const work = track.kind.findIndex((kind, event) => kind > Kind.pass && kind < Kind.host && isInView(event));
      this.timeline.select(track, advised.find(isInView) ?? advised[0] ?? work);
    }
    for (let event = Math.max(view.event, 0); !view.resource && event < track.count; ++event) {
      view.resource = track.touchesOf(event).find(({resource}) => resource)?.resource ?? 0;
    }
  }

  pages() {
    const {data} = this;
    const pages = new Map();
    const add = (title, items, card, lead) => items.length > 0 && pages.set(`${title} (${grouped(items.length)})`,
      () => [lead && el("p.lead.faint", lead), pagedList(items, (item) => card(item, this), "div", 20)]);
    add("Hazards", data.hazards, hazardCard);
    add("Warnings", data.warnings, hazardCard, "These are legal but suspect, or right only by luck.");
    add("Changes", data.changes, changeCard, changesLead(data));
    add("Patterns", data.patterns, patternCard,
      "These gains take more than editing one call, and are not proved. Ranked by the calls that they may save.");
    add("Left alone", data.left_alone, reasonCard, "No change is proposed for these barriers.");
    add("Not analyzed", data.unanalyzed, reasonCard, "The trace can't show whether these are hazards.");
    pages.set("Resources", () => this.resourcePage());
    return data.times ? pages.set("GPU time", () => timesView(data.times)) : pages;
  }

  // The keys of the timeline work from there on.
  reveal(event, track = this.track) {
    this.timeline.reveal(track, event);
    this.timeline.canvas.focus({preventScroll: true});
  }

  // It stays at the window's lower edge for as long as the timeline is in view.
  openCard(title, card, ...buttons) {
    fill(this.dock, el("div.row", el("h2.faint.grow", title), buttons,
      el("button", {onclick: () => this.closeCard()}, "Close")), card);
    this.dock.hidden = false;
    this.dock.scrollTop = 0;
    this.timeline.element.scrollIntoView();
    this.timeline.scrollToSelection();
    this.timeline.canvas.focus({preventScroll: true});
  }

  closeCard() {
    this.dock.hidden = true;
    this.timeline.canvas.focus({preventScroll: true});
  }

  showHazard(hazard) {
    const {hazards, warnings} = this.data;
    const [noun, list] = hazards.includes(hazard) ? ["Hazard", hazards] : ["Warning", warnings];
    const step = (text, by) => hazards.length + warnings.length > 1 &&
      el("button", {onclick: () => this.stepToHazard(by)}, text);
    this.stepped = hazard;
    this.timeline.showHazard(hazard);
    this.openCard(`${noun} ${list.indexOf(hazard) + 1} of ${list.length}`, hazardCard(hazard, this, true),
      step("Previous", -1), step("Next", 1));
  }

  stepToHazard(step) {
    const all = [...this.data.hazards, ...this.data.warnings];
    const next = this.stepped ? all.indexOf(this.stepped) + step : Math.min(step, 0);
    all.length > 0 && this.showHazard(all.at(next % all.length));
  }

  // An entry of the search. Of several places it takes the next after the selection.
  goTo({resource, places}) {
    const {track, timeline} = this;
    const selected = timeline.view.track === track ? timeline.view.event : -1;
    const all = resource ? track.history(resource) : places;
    const place = all.find(({event}) => event > selected) ?? all[0];
    if (resource) {
      timeline.showResource(resource);
      this.tabs.open("Resources");
    }
    if (place?.to !== undefined) {
      const margin = (place.to - place.from) / 20;
      timeline.show(place.from - margin, place.to + margin);
      timeline.select(track, place.event);
    } else if (place) {
      timeline.reveal(track, place.event);
    }
  }

  resourceLink(resource) {
    return link(this.data.resources[resource].name, () => {
      this.timeline.showResource(resource);
      this.tabs.open("Resources");
      this.tabs.element.querySelector("select").focus();
    });
  }

  resourcePage() {
    const {resources} = this.data;
    const {resource} = this.timeline.view;
    if (resources.length === 1) {
      return el("p.faint", "These frames touch no resource.");
    }
    const history = el("div.history");
    const update = () => {
      const track = this.tracks[form.value];
      this.timeline.showResource(Number(choice.value));
      fill(history, table(["Frame", "Event", "Does", "Part", "Stage (access)", "Layout"],
        track.history(Number(choice.value)), (touch) => [
          track.frame[touch.event],
          link(track.nameOf(touch.event), () => this.reveal(touch.event, track)),
          modeNames[touch.mode], touch.part, touch.scope, layoutText(touch)]));
    };
    const choice = el("select", {"aria-label": "Resource", onchange: update},
      resources.map(({name, description}, value) =>
        value > 0 && el("option", {value}, `${name} — ${description}`)));
    const form = el("select", {"aria-label": "Track", onchange: update},
      this.tracks.map(({title}, value) => el("option", {value}, title)));
    choice.value = resource || 1;
    update();
    return [el("div.row", choice, form), history];
  }

  waitsView(track, event) {
    const eventLink = (other) => link(joined(placeText(track, other) || track.nameOf(other),
      track.lanes[track.lane[other]], `frame ${track.frame[other]}`), () => this.reveal(other, track));
    const signalView = ({signal, is_met: isMet}) => signal >= 0 ? [el("span.faint", "signalled by"), eventLink(signal)]
      : isMet ? el("span.faint", "its signal is not on the timeline") : el("span.bad", "nothing that runs signals it");
    const row = (verb, ...parts) => el("div.wait.row", el("span.badge.faint", verb), parts);
    return [
      firstFew(track.waitsAt.get(event) ?? [], 20, (wait) => row("waits for", el("span", wait.what), signalView(wait))),
      firstFew(track.waitsOn.get(event) ?? [], 20, (wait) => row("awaited by", eventLink(wait.event)))];
  }

  describe(track, event) {
    const {pipeline, site} = track.actorOf(event);
    const touchView = (touch) => el("div",
      el("div.row", touch.mode !== Mode[""] && el("span.badge.faint", modeNames[touch.mode]),
        touch.resource ? this.resourceLink(touch.resource) : touch.mode === Mode.barrier && "all memory",
        touch.part && el("span", touch.part), el("span.faint", layoutText(touch))),
      el("code.faint", touch.scope));
    const labels = track.labelsOf(event);
    const change = track === this.track && this.changeAt.get(event);
    const openChange = () => this.openCard(
      `Change ${this.data.changes.indexOf(change) + 1} of ${this.data.changes.length}`, changeCard(change, this));
    fill(this.details,
      el("div.row", el("h2", track.nameOf(event)), el("code", site)),
      el("p.place.faint", joined(track.title, `frame ${track.frame[event]}`, track.lanes[track.lane[event]],
        placeText(track, event), pipeline && `pipeline "${pipeline}"`)),
      labels.length > 1 && el("p.labels.faint", labels.join(" › ")),
      change && el("p", link(`Change: ${change.title}`, openChange)),
      this.waitsView(track, event), firstFew(track.touchesOf(event), 70, touchView),
      callersView([track.actor[event]], this));
  }
}

function tracePage(data) {
  const view = new TraceView(data);
  const [notices, ...rest] = view.elements;
  return [
    el("header.row", el("h1", data.name), el("span.faint", joined(data.program, data.device))), notices,
    traceTiles(data, view), data.comparison && comparisonView(data.comparison), rest];
}
