// Finds the frames, passes, resources, pipelines and call sites of the recorded track by name.

const mostSearchResults = 30;

// Each entry has a kind, a name, and either a resource or its places: from, to and an event.
function searchIndex(track) {
  const entries = new Map();
  const add = (kind, name, place) => {
    const key = `${kind} ${name}`;
    entries.has(key) || entries.set(key, {kind, name, places: []});
    entries.get(key).places.push(place);
  };
  const {texts, resources} = track.tables;
  for (const {number, from, to, first} of track.frames) {
    add("frame", String(number), {from, to, event: first});
  }
  for (const [lane, depth, from, to, name] of [...track.spans].sort((a, b) => a[2] - b[2])) {
    const event = track.firstWork(from, lane);
    const target = depth === 0 && track.touchesOf(event).find(({resource}) => resource);
    if (depth > 0 || target) {
      add("pass", target ? `to ${resources[target.resource].name}` : texts[name], {from, to, event});
    }
  }
  resources.forEach(({name, description}, resource) =>
    resource > 0 && entries.set(resource, {kind: "resource", name, note: description, resource}));
  for (let event = 0; event < track.count; ++event) {
    const {pipeline, site} = track.actorOf(event);
    pipeline && add("pipeline", pipeline, {event});
    site && add("call site", site, {event});
  }
  return [...entries.values()];
}

// Whole names come first, so that "frame 1" is not lost among the frames from 10 to 19.
function searchResults(index, query) {
  const wanted = query.trim().toLowerCase();
  const rank = ({kind, name}) => [name, `${kind} ${name}`].some((each) => each.toLowerCase() === wanted) ? 0
    : name.toLowerCase().startsWith(wanted) ? 1 : 2;
  return index.filter(({kind, name}) => hasWords(`${kind} ${name}`, wanted)).sort((a, b) => rank(a) - rank(b));
}

// `choose(entry)` is called again for each Enter, which goes on to the entry's next place.
function searchBox(track, choose) {
  // A suite's page has many.
  const id = `results-${searchBox.count = (searchBox.count ?? 0) + 1}`;
  let [index, results, active] = [null, [], 0];
  const list = el("div.results.panel", {id, role: "listbox", hidden: true, tabindex: -1});
  const input = el("input", {
    type: "search",
    role: "combobox",
    placeholder: "Find a pass, resource or frame",
    "aria-label": "Find a pass, resource or frame",
    "aria-controls": id,
    oninput: update,
    onfocus: update,
    onblur: () => setOpen(false),
    onkeydown: pressKey,
  });
  function setOpen(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }
  function activate(wanted) {
    active = clamp(wanted, 0, results.length - 1);
    list.querySelectorAll("[role=option]").forEach((option, each) =>
      option.setAttribute("aria-selected", each === active));
    input.setAttribute("aria-activedescendant", `${id}-${active}`);
  }
  function pick(entry) {
    setOpen(false);
    choose(entry);
  }
  function update() {
    const hasQuery = input.value.trim() !== "";
    const found = hasQuery ? searchResults(index ??= searchIndex(track), input.value) : [];
    results = found.slice(0, mostSearchResults);
    fill(list, results.map((entry, each) =>
      el("div.row", {id: `${id}-${each}`, role: "option", onclick: () => pick(entry)},
        el("span.faint", entry.kind), el("span.grow", entry.name),
        el("span.faint.small", entry.note ?? (entry.kind !== "frame" && counted(entry.places.length, "time"))))),
    found.length === 0 && el("p.faint", "Nothing on the timeline has this name."),
    found.length > results.length && el("p.faint", `and ${grouped(found.length - results.length)} more`));
    activate(0);
    setOpen(hasQuery);
  }
  function pressKey(press) {
    const step = {ArrowDown: 1, ArrowUp: -1}[press.key];
    if (step && results.length > 0) {
      press.preventDefault();
      setOpen(true);
      activate(active + step);
      list.children[active].scrollIntoView({block: "nearest"});
    } else if (press.key === "Enter" && results.length > 0) {
      pick(results[active]);
    }
  }
  // A click on a result must not take the focus, which would close the list first.
  list.addEventListener("mousedown", (press) => press.preventDefault());
  setOpen(false);
  return {input, element: el("div.search", input, list)};
}
