// Reads the tables that report/html/timeline_tables.h and timeline_track.h write.

const Kind = {barrier: 0, "other-barrier": 1, submit: 2, pass: 3, draw: 4, dispatch: 5, transfer: 6, host: 7};
const kindNames = Object.keys(Kind);
const Mode = {reads: 0, writes: 1, "reads, writes": 2, barrier: 3, transition: 4, "": 5};
const modeNames = Object.keys(Mode);

// The first index below `count` at which `holds`, given that it holds from there on.
function firstWhere(count, holds) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = holds(middle) ? [low, middle] : [middle + 1, high];
  }
  return low;
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

// The frames of its stack are the wrappers that pass a command on, its site, and the callers.
function readActor([what, label, pipeline, wrappers, ...stack], texts) {
  const frames = [];
  for (let at = 0; at < stack.length; at += 2) {
    frames.push([texts[stack[at]], texts[stack[at + 1]]].filter(Boolean).join(" in "));
  }
  return {what: texts[what], label: texts[label], pipeline: texts[pipeline], site: texts[stack[2 * wrappers] ?? 0],
    wrappers: frames.slice(0, wrappers), callers: frames.slice(wrappers + 1)};
}

// Its events are columns: kind[event], lane[event] and so on.
class Track {
  constructor(title, columns, tables, times) {
    Object.assign(this, columns, {title, tables, count: columns.kind.length});
    this.actors = tables.actors.map((row) => readActor(row, tables.texts));
    this.frameTimes = times?.frames ?? [];
    this.labelTimes = new Map(times?.labels);
    this.waitsAt = groupedBy(this.waits, ({event}) => event);
    this.waitsOn = groupedBy(this.waits, ({signal}) => signal);
    // Outer labels come first, so that inner ones are drawn over them.
    this.spans.sort((a, b) => a[1] - b[1]);
    this.histories = new Map();
    this.bands = new Map();
    this.frames = [];
    this.frame.forEach((number, event) => {
      if (this.frames.at(-1)?.number !== number) {
        this.frames.push({number, first: event, from: this.position[event], calls: 0});
      }
      const frame = this.frames.at(-1);
      frame.to = this.end(event);
      frame.calls += this.kind[event] === Kind.barrier;
    });
  }

  isWork(event) { return this.kind[event] > Kind.submit; }
  end(event) { return this.position[event] + this.isWork(event); }
  middle(event) { return (this.position[event] + this.end(event)) / 2; }
  firstFrom(position) { return firstWhere(this.count, (event) => this.position[event] >= position); }
  actorOf(event) { return this.actors[this.actor[event]]; }

  firstWork(position, lane) {
    let event = this.firstFrom(position);
    while (event < this.count - 1 && !(this.isWork(event) && this.lane[event] === lane)) {
      ++event;
    }
    return event;
  }

  // The labels around a command, from the outside in.
  labelsOf(event) {
    const {label} = this.actorOf(event);
    const middle = this.middle(event);
    const around = this.spans.filter(([lane, depth, from, to]) =>
      lane === this.lane[event] && depth > 0 && from < middle && middle < to).map((span) => this.tables.texts[span[4]]);
    return around.includes(label) ? around.slice(0, around.lastIndexOf(label) + 1) : [];
  }

  // The events of the submission that starts at this one.
  submissionAt(start) {
    const events = [];
    for (let event = start + 1; ![undefined, Kind.submit, Kind.host].includes(this.kind[event]); ++event) {
      events.push(event);
    }
    return events;
  }

  // The same command on the other track, where it may have moved within its submission. For a
  // barrier it is the one before the same work, or that work if there is none.
  twinOf(event, other) {
    const ordinal = (track, kind) => [...track.kind.keys()].filter((each) => track.kind[each] === kind);
    const sameOfKind = (own) => ordinal(other, this.kind[own])[ordinal(this, this.kind[own]).indexOf(own)];
    if (this.kind[event] === Kind.host || this.kind[event] === Kind.submit) {
      return sameOfKind(event);
    }
    const start = this.kind.lastIndexOf(Kind.submit, event);
    const otherStart = sameOfKind(start);
    if (otherStart === undefined) {
      return undefined;
    }
    const [own, others] = [this.submissionAt(start), other.submissionAt(otherStart)];
    const work = own.find((each) => each >= event && this.isWork(each));
    let twin = (others.at(-1) ?? otherStart) + 1;
    if (work !== undefined) {
      const identity = this.identityOf(work);
      const alike = (track, events) => events.filter((each) =>
        track.actor[each] === this.actor[work] && track.identityOf(each) === identity);
      twin = alike(other, others)[alike(this, own).indexOf(work)];
    }
    if (work === event || twin === undefined) {
      return twin;
    }
    const before = others.filter((each) => each < twin);
    const barriers = before.slice(before.findLastIndex((each) => other.isWork(each)) + 1);
    return barriers.find((each) => other.actor[each] === this.actor[event]) ?? barriers[0] ??
      (work === undefined ? twin - 1 : twin);
  }

  // What a command touches, but for the layouts, which the optimizer may change.
  identityOf(event) { return this.touchesOf(event).map(({resource, mode, part}) => [resource, mode, part]).join(); }

  nameOf(event) {
    const {what, label, pipeline} = this.actorOf(event);
    return label || pipeline ? `${what} "${label || pipeline}"` : what;
  }

  touchesOf(event) {
    return this.tables.lists[this.list[event]].map((touch) => {
      const [resource, mode, ...rest] = this.tables.touches[touch];
      const [part, scope, layout, oldLayout] = rest.slice(0, 4).map((text) => this.tables.texts[text]);
      const [aspects, firstMip, mips, firstLayer, layers] = rest.slice(4);
      const range = {aspects, firstMip, mips, firstLayer, layers};
      return {event, resource, mode, part, scope, layout, oldLayout, range};
    });
  }

  // Every touch of one resource, in order.
  history(resource) {
    if (!this.histories.has(resource)) {
      const {lists, touches} = this.tables;
      const has = lists.map((list) => list.some((touch) => touches[touch][0] === resource));
      this.histories.set(resource, this.list.flatMap((list, event) =>
        has[list] ? this.touchesOf(event).filter((touch) => touch.resource === resource) : []));
    }
    return this.histories.get(resource);
  }

  // None for a buffer.
  bandsOf(resource) {
    const {image} = this.tables.resources[resource];
    if (!this.bands.has(resource)) {
      this.bands.set(resource, image ? layoutBands(image, this.history(resource), this.starts_late) : []);
    }
    return this.bands.get(resource);
  }

  // The layouts of an image once this event has run.
  layoutsAfter(event, resource) { return this.bandsOf(resource).findLast((band) => band.event <= event)?.text; }
}
