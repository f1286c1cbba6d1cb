#include "sync/tracker/subpasses.h"

namespace barrier::sync {

void Subpasses::begin(const BeginPass& pass, Time now) {
    const auto continues = [](const Attachment& target) { return target.load == LoadOp::Continue; };
    const bool resumes =
        pass.subpass < 0 && (continues(pass.depth) || continues(pass.stencil) ||
                             std::any_of(pass.colors.begin(), pass.colors.end(), continues));
    pass_ += resumes && pass_ != 0 ? 0 : 1;
    if (pass.subpass <= 0) {
        subpasses_.clear();
    }
    in_subpass_ = pass.subpass >= 0;
    if (in_subpass_) {
        subpasses_.push_back({.begin = now});
    }
}

bool Subpasses::end(Time now) {
    if (in_subpass_) {
        subpasses_.back().end = now;
    }
    return std::exchange(in_subpass_, false);
}

void Subpasses::apply(std::size_t source, const Scopes& scope, MemoryState& memory) const {
    if (source >= subpasses_.size()) {
        return;
    }
    const Subpass& subpass = subpasses_[source];
    for (const auto& [id, touched] : subpass.touched) {
        memory.resource(id).cells().update(touched, [&](Span /*span*/, Cell& cell) {
            for (PastAccess& access : cell.accesses) {
                if (access.time >= subpass.begin && access.time <= subpass.end &&
                    (access.stage & scope.sources) != 0) {
                    AccessGuarantee mark = scope.mark;
                    mark.available = access.writes && (access.stage & scope.writers) != 0;
                    mark.visible = mark.available ? mark.visible : AccessPairs{};
                    access.add_mark(mark);
                }
            }
        });
    }
}

} // namespace barrier::sync
