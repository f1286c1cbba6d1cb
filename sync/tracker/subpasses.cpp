#include "sync/tracker/subpasses.h"

namespace barrier::sync {

void Subpasses::begin_submission() {
    times_.clear();
    touched_.clear();
}

void Subpasses::begin(const BeginPass& pass, Time now) {
    is_open_ = true;
    has_views_ = pass.view_mask != 0;
    last_break_ = now;
    repeats_.clear();
    if (pass.subpass < 0 && continues_attachments(pass) && !times_.empty()) {
        times_.back().end = UINT32_MAX;
        return;
    }
    ++pass_;
    if (pass.subpass <= 0 || times_.empty()) {
        begin_submission();
        first_ = pass_;
    }
    times_.push_back({now});
}

void Subpasses::end(Time now) {
    is_open_ = false;
    times_.back().end = now;
}

void Subpasses::limit(const Dependency& dependency, Limits& limits) const {
    const bool moves = is_transition(dependency);
    const bool from_outside = !is_open_ && dependency.src_subpass < 0;
    // A transition on the way into a render pass comes before all of its subpasses.
    const bool into_one = dependency.dst_subpass >= 0 && (!moves || !from_outside);
    limits.destination_pass = is_open_ ? pass_ : into_one ? pass_ + 1 : 0;
    if (times_.empty() || (from_outside ? dependency.dst_subpass <= 0 : moves && !is_open_)) {
        return;
    }
    limits.source.render_pass = first_;
    limits.render_pass_start = render_pass_start();
    if (!from_outside) {
        const std::size_t index = is_open_ ? times_.size() - 1 : dependency.src_subpass;
        limits.source.pass = first_ + index;
        limits.source_start = index < times_.size() ? times_[index].begin : UINT32_MAX;
    }
}

/// A pass may have a barrier after each of its draws. One that repeats an earlier one visits only
/// what is new since the repeat before the last, which lets chains through other barriers reach it.
std::size_t Subpasses::first_to_visit(const Dependency& dependency) {
    const Dependency masks{dependency.src_stages, dependency.src_access, dependency.dst_stages,
                           dependency.dst_access};
    auto repeat = std::find_if(repeats_.begin(), repeats_.end(),
                               [&](const Repeat& each) { return each.masks == masks; });
    if (repeat == repeats_.end()) {
        repeat = repeats_.insert(repeat, {masks});
    }
    return std::exchange(repeat->seen[0], std::exchange(repeat->seen[1], touched_.size()));
}

void Subpasses::apply(const Dependency& dependency, std::uint32_t source, const Scopes& scope,
                      MemoryState& memory) {
    if (source - first_ >= times_.size()) {
        return;
    }
    const Times during = times_[source - first_];
    const bool global = is_global(dependency);
    const auto chains = [&](const AccessGuarantee& mark) {
        return mark.time > render_pass_start() && mark.time < scope.mark.time &&
               mark.doubt != Doubt::Luck && (mark.pass == 0 || mark.pass == source) &&
               (mark.chain & scope.sources) != 0;
    };
    const auto cover = [&](PastAccess& access) {
        bool follows = access.time >= during.begin && access.time <= during.end &&
                       (access.stage & scope.sources) != 0;
        bool available = global && follows && access.writes && (access.stage & scope.writers) != 0;
        // An automatic transition comes before every dependency into a subpass with its layout.
        if (access.is_transition() && access.time > during.end && access.time < scope.mark.time) {
            follows = available = true;
        }
        for (const AccessGuarantee& mark : access.marks) {
            follows |= chains(mark);
            available |= chains(mark) && mark.available;
        }
        if (follows) {
            AccessGuarantee mark = scope.mark;
            mark.available = available;
            mark.visible = available && global ? mark.visible : AccessPairs{};
            access.add_mark(mark);
        }
    };
    const Dependency visited = global ? dependency
                                      : Dependency{.src_stages = dependency.src_stages,
                                                   .dst_stages = dependency.dst_stages};
    for (const auto& [id, span] :
         std::span(touched_).subspan(is_open_ ? first_to_visit(visited) : 0)) {
        memory.resource(id).cells().update(span, [&](Span /*span*/, Cell& cell) {
            std::for_each(cell.accesses.begin(), cell.accesses.end(), cover);
        });
    }
    last_break_ = scope.mark.time;
}

} // namespace barrier::sync
