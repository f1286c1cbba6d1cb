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

// Its events are columns: kind[event], lane[event] and so on.
class Track {
  constructor(title, columns, tables, times) {
    Object.assign(this, columns, {title, tables, count: columns.kind.length});
    this.frameTimes = times?.frames ?? [];
    this.labelTimes = new Map(times?.labels);
    this.histories = new Map();
    this.frames = [];
    this.frame.forEach((number, event) => {
      if (this.frames.at(-1)?.number !== number) {
        this.frames.push({number, from: this.position[event], calls: 0});
      }
      const frame = this.frames.at(-1);
      frame.to = this.end(event);
      frame.calls += this.kind[event] === Kind.barrier;
    });
  }

  end(event) { return this.position[event] + (this.kind[event] > Kind.submit); }
  middle(event) { return (this.position[event] + this.end(event)) / 2; }
  firstFrom(position) { return firstWhere(this.count, (event) => this.position[event] >= position); }

  actorOf(event) {
    const [what, label, pipeline, site] =
      this.tables.actors[this.actor[event]].map((text) => this.tables.texts[text]);
    return {what, label, pipeline, site};
  }

  nameOf(event) {
    const {what, label, pipeline} = this.actorOf(event);
    return label || pipeline ? `${what} "${label || pipeline}"` : what;
  }

  touchesOf(event) {
    return this.tables.lists[this.list[event]].map((touch) => {
      const [resource, mode, ...texts] = this.tables.touches[touch];
      const [part, scope, layout, oldLayout] = texts.map((text) => this.tables.texts[text]);
      return {event, resource, mode, part, scope, layout, oldLayout};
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
}
