#include "tests/support/model/reference_model.h"

#include <algorithm>
#include <tuple>

#include "tests/support/model/stages.h"
#include "tests/support/model/timeline.h"

namespace barrier::model {
namespace {

using By = Touch::By;

/// One byte of a buffer, or one aspect of one mip of one layer of an image.
struct Cell {
    ObjectId resource{};
    std::uint64_t byte = 0;
    Aspect aspect{};
    std::uint32_t mip = 0;
    std::uint32_t layer = 0;

    bool operator<(const Cell& other) const {
        return std::tie(resource, byte, aspect, mip, layer) <
               std::tie(other.resource, other.byte, other.aspect, other.mip, other.layer);
    }
};

/// For a use or a dependency.
template <class T> bool holds(const T& span, const Cell& cell) {
    if (span.buffer != BufferId::None) {
        return object_id(span.buffer) == cell.resource &&
               cell.byte - span.bytes.offset < span.bytes.size;
    }
    const ImageRange& range = span.range;
    return span.image == ImageId::None ||
           (object_id(span.image) == cell.resource && any(range.aspects & cell.aspect) &&
            cell.mip - range.first_mip < range.mips &&
            cell.layer - range.first_layer < range.layers);
}

/// Nothing changes between two bytes at which ranges start or end, so those stand for the rest.
template <class T> void add_cells(const T& span, std::set<Cell>& cells) {
    if (span.buffer != BufferId::None) {
        cells.insert({object_id(span.buffer), span.bytes.offset});
        cells.insert({object_id(span.buffer), span.bytes.offset + span.bytes.size});
    }
    const ImageRange& range = span.range;
    for_each_flag(span.image == ImageId::None ? Aspect{} : range.aspects, [&](Aspect aspect) {
        for (std::uint32_t i = 0; i < range.mips * range.layers; ++i) {
            cells.insert({object_id(span.image), 0, aspect, range.first_mip + i % range.mips,
                          range.first_layer + i / range.mips});
        }
    });
}

bool is_before(Moment a, Moment b) { return a.queue == b.queue && a.time < b.time; }

Access flag_of(const Touch& touch, bool writing) {
    Access found{};
    for_each_flag(touch.use.access,
                  [&](Access flag) { found |= is_write(flag) == writing ? flag : Access::None; });
    return found;
}

/// Answers whether one access is ordered after another, and whether it sees it.
class Rules {
public:
    explicit Rules(const std::vector<Link>& links) : links_(links), chained_from_(links.size()) {
        for (std::size_t b = 0; b < links.size(); ++b) {
            first_stages_.push_back(with_earlier(links[b].masks.src_stages));
            second_stages_.push_back(with_later(links[b].masks.dst_stages));
            chained_from_[b] = links[b].after;
            for (std::size_t a = 0; a < b; ++a) {
                if (is_before(links[a].second, links[b].first) &&
                    any(second_stages_[a] & first_stages_[b])) {
                    chained_from_[b].push_back(a);
                }
            }
        }
    }

    [[nodiscard]] bool is_ordered(const Touch& earlier, const Touch& later) const {
        return needs_no_link(earlier, later) || precedes(links_after(earlier), later);
    }

    [[nodiscard]] bool is_visible(const Touch& write, const Touch& later, bool writing,
                                  const Cell& cell) const {
        if (needs_no_link(write, later)) {
            return true;
        }
        const Links available = links_with_available(write, cell);
        if (later.by != By::Command) {
            return precedes(available, later);
        }
        for (std::size_t i = 0; i < links_.size(); ++i) {
            const Dependency& masks = links_[i].masks;
            const bool named =
                holds(masks, cell) && names({masks.dst_stages, masks.dst_access}, later.use.stage,
                                            flag_of(later, writing));
            const bool revealed =
                links_[i].reveals_all &&
                any(with_later(masks.dst_stages & ~Stage::TopOfPipe) & later.use.stage);
            if (available[i] && is_before(links_[i].second, later.moment) && (named || revealed)) {
                return true;
            }
        }
        return false;
    }

private:
    using Links = std::vector<bool>;

    static bool needs_no_link(const Touch& earlier, const Touch& later) {
        const bool transitions = earlier.by == By::Transition && later.by == By::Transition;
        return earlier.by == By::Host || (transitions && is_before(earlier.moment, later.moment)) ||
               (earlier.pass != 0 && earlier.pass == later.pass);
    }

    [[nodiscard]] Links follow_chains(Links reached) const {
        for (std::size_t b = 0; b < links_.size(); ++b) {
            for (const std::size_t a : chained_from_[b]) {
                reached[b] = reached[b] || reached[a];
            }
        }
        return reached;
    }

    /// The links that happen after the access.
    [[nodiscard]] Links links_after(const Touch& touch) const {
        Links reached(links_.size());
        for (std::size_t i = 0; i < links_.size(); ++i) {
            const bool in_scope =
                touch.by == By::Transition
                    ? any(links_[i].masks.src_stages & (Stage::AllCommands | Stage::BottomOfPipe))
                    : any(first_stages_[i] & touch.use.stage);
            reached[i] = (in_scope && is_before(touch.moment, links_[i].first)) ||
                         (touch.by == By::Transition && i == touch.link);
        }
        return follow_chains(reached);
    }

    /// The links at which the write is available. A transition's is available at once.
    [[nodiscard]] Links links_with_available(const Touch& write, const Cell& cell) const {
        if (write.by == By::Transition) {
            return links_after(write);
        }
        Links reached(links_.size());
        for (std::size_t i = 0; i < links_.size(); ++i) {
            const Dependency& masks = links_[i].masks;
            const bool named = holds(masks, cell) && names({masks.src_stages, masks.src_access},
                                                           write.use.stage, flag_of(write, true));
            const bool flushed = links_[i].flushes_all && any(first_stages_[i] & write.use.stage);
            reached[i] = is_before(write.moment, links_[i].first) && (named || flushed);
        }
        return follow_chains(reached);
    }

    /// Whether the access happens after one of the links.
    [[nodiscard]] bool precedes(const Links& reached, const Touch& touch) const {
        for (std::size_t i = 0; i < links_.size(); ++i) {
            const bool in_scope =
                touch.by == By::Command
                    ? any(second_stages_[i] & touch.use.stage)
                    : any(links_[i].masks.dst_stages & (Stage::AllCommands | Stage::TopOfPipe));
            if (reached[i] && ((in_scope && is_before(links_[i].second, touch.moment)) ||
                               (touch.by == By::Transition && i == touch.link))) {
                return true;
            }
        }
        return false;
    }

    const std::vector<Link>& links_;
    std::vector<std::vector<std::size_t>> chained_from_;
    std::vector<Stage> first_stages_;
    std::vector<Stage> second_stages_;
};

/// Judges one access to a cell against all that came before it. Where reads lie between two
/// writes, the second write is judged against the reads alone.
void find_races(const Rules& rules, std::span<const Touch* const> history, const Touch& later,
                const Cell& cell, const std::string& name, std::vector<ModelHazard>& hazards) {
    bool read_between = false;
    for (std::size_t i = history.size(); i-- > 0;) {
        const Touch& earlier = *history[i];
        if (earlier.moment.time == later.moment.time) {
            continue;
        }
        const auto report = [&](sync::HazardKind kind) {
            hazards.push_back({kind, name, earlier.place, later.place, later.moment.time});
        };
        if (!earlier.use.writes) {
            read_between = true;
            if (later.use.writes && !rules.is_ordered(earlier, later)) {
                report(sync::HazardKind::WriteAfterRead);
            }
            continue;
        }
        if (later.use.reads && !rules.is_visible(earlier, later, false, cell)) {
            report(sync::HazardKind::ReadAfterWrite);
        }
        if (later.use.writes && !read_between && !rules.is_visible(earlier, later, true, cell)) {
            report(sync::HazardKind::WriteAfterWrite);
        }
        return;
    }
}

void find_wrong_layouts(const std::vector<const Touch*>& history, const Resource& image,
                        std::vector<ModelHazard>& hazards) {
    Layout layout = image.initial_layout;
    for (const Touch* touch : history) {
        const bool is_transition = touch->by == By::Transition;
        const Layout expected = is_transition ? touch->old_layout : touch->use.layout;
        if (expected != Layout::Undefined && expected != layout) {
            hazards.push_back({sync::HazardKind::LayoutMismatch,
                               image.name,
                               {},
                               touch->place,
                               touch->moment.time});
        }
        layout = is_transition ? touch->use.layout : layout;
    }
}

void find_parted(const std::vector<const Touch*>& history, const Resource& resource,
                 std::vector<std::pair<sync::Place, sync::Place>>& parted) {
    std::vector<const Touch*> accesses;
    Layout used = resource.initial_layout;
    Layout current = used;
    bool discarded = false;
    const auto part_for_layout = [&](sync::Place later) {
        if (discarded || used != current) {
            parted.emplace_back(accesses.empty() ? sync::Place{} : accesses.back()->place, later);
        }
        discarded = false;
        used = current;
    };
    for (const Touch* touch : history) {
        if (touch->by == By::Transition) {
            current = touch->use.layout;
            discarded = discarded || touch->use.discards;
        } else if (touch->by == By::Command) {
            part_for_layout(touch->place);
            for (const Touch* earlier : accesses) {
                if (earlier->use.writes || touch->use.writes) {
                    parted.emplace_back(earlier->place, touch->place);
                }
            }
            accesses.push_back(touch);
        }
    }
    part_for_layout({});
}

std::uint64_t mix(std::uint64_t a, std::uint64_t b) {
    const std::uint64_t bits = (a * 0x9e3779b97f4a7c15 + b) * 0xbf58476d1ce4e5b9;
    return bits ^ bits >> 29;
}

void follow_data(const std::vector<const Touch*>& history, const Cell& cell,
                 const Resource& resource, std::map<std::string, std::uint64_t>& flow) {
    const std::uint64_t where =
        mix(mix(raw(cell.resource), cell.byte), mix(mix(raw(cell.aspect), cell.mip), cell.layer));
    std::uint64_t contents = 0;
    Layout layout = resource.initial_layout;
    for (const Touch* touch : history) {
        const sync::Use& use = touch->use;
        if (use.reads) {
            flow["read at site " + std::to_string(raw(touch->site))] += mix(where, contents);
        }
        if (use.discards) {
            contents = 0;
        } else if (use.writes && touch->by != By::Transition) {
            contents = mix(use.overwrites ? 0 : contents, raw(touch->site) + 1);
        }
        layout = touch->by == By::Transition ? use.layout : layout;
    }
    if (contents != 0) {
        flow["contents of " + resource.name] += mix(where, contents);
    }
    if (layout != resource.initial_layout) {
        flow["layouts of " + resource.name] += mix(where, raw(layout));
    }
}

} // namespace
} // namespace barrier::model

namespace barrier {

std::set<std::string> ModelVerdict::endangered() const {
    std::set<std::string> names;
    for (const ModelHazard& hazard : hazards) {
        names.insert(hazard.resource);
    }
    return names;
}

ModelVerdict judge(const std::vector<Record>& records) {
    const model::Timeline timeline = model::read_timeline(records);
    const model::Rules rules(timeline.links);
    std::set<model::Cell> accessed;
    for (const model::Touch& touch : timeline.touches) {
        if (touch.by != model::By::Transition) {
            add_cells(touch.use, accessed);
        }
    }
    std::set<model::Cell> cells = accessed;
    for (const model::Link& link : timeline.links) {
        add_cells(link.masks, cells);
    }

    ModelVerdict verdict;
    for (const model::Cell& cell : cells) {
        const model::Resource& resource = timeline.resources.at(cell.resource);
        std::vector<const model::Touch*> history;
        for (const model::Touch& touch : timeline.touches) {
            if (holds(touch.use, cell)) {
                find_races(rules, history, touch, cell, resource.name, verdict.hazards);
                history.push_back(&touch);
            }
        }
        model::find_wrong_layouts(history, resource, verdict.hazards);
        model::find_parted(history, resource, verdict.parted);
        if (accessed.contains(cell)) {
            follow_data(history, cell, resource, verdict.data_flow);
        }
    }
    std::stable_sort(verdict.hazards.begin(), verdict.hazards.end(),
                     [](const auto& a, const auto& b) { return a.time < b.time; });
    return verdict;
}

} // namespace barrier
