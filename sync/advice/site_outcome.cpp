#include "sync/advice/site_outcome.h"

#include <fmt/core.h>

#include "format/commands.h"
#include "sync/tracker/memory_state.h"

namespace barrier::sync {
namespace {

void widen_masks(Dependency& dependency, const Dependency& by) {
    dependency.src_stages |= by.src_stages;
    dependency.src_access |= by.src_access;
    dependency.dst_stages |= by.dst_stages;
    dependency.dst_access |= by.dst_access;
}

} // namespace

void SiteOutcome::add_deleted() { ++deleted_; }
void SiteOutcome::add_pinned() { ++pinned_; }

void SiteOutcome::add_global(const Dependency& dependency) {
    const auto twin = std::find_if(globals_.begin(), globals_.end(), [&](const Dependency& other) {
        return other.src_stages == dependency.src_stages &&
               other.dst_stages == dependency.dst_stages;
    });
    if (twin == globals_.end()) {
        globals_.push_back(dependency);
    } else {
        widen_masks(*twin, dependency);
    }
}

bool SiteOutcome::join(Line& line, const Dependency& dependency, std::int32_t own,
                       bool same_resource) {
    Dependency& kept = line.named.dependency;
    line.own = line.own == own ? own : not_own;
    line.same_resource = line.same_resource && same_resource && kept.range == dependency.range;
    widen_masks(kept, dependency);
    return kept.old_layout == dependency.old_layout && kept.new_layout == dependency.new_layout &&
           (line.same_resource || (line.own != not_own && kept.range == dependency.range));
}

void SiteOutcome::add_planned(const Barrier* written, std::span<const Dependency> planned,
                              const Objects& objects) {
    const bool is_first = planned_++ == 0;
    std::size_t count = 0;
    for (const Dependency& dependency : planned) {
        if (resource_of(dependency) == ObjectId::None) {
            add_global(dependency);
            continue;
        }
        std::int32_t own = not_own;
        for (std::size_t i = 0; written != nullptr && i < written->dependencies.size(); ++i) {
            if (resource_of(written->dependencies[i]) == resource_of(dependency)) {
                own = static_cast<std::int32_t>(i);
                break;
            }
        }
        if (is_first) {
            lines_.push_back({with_name(dependency, objects), own});
        } else if (count < lines_.size() && !conflicts_) {
            Line& line = lines_[count];
            const bool same = line.same_resource &&
                              (resource_of(line.named.dependency) == resource_of(dependency) ||
                               line.named.name == name_in_code(dependency, objects));
            conflicts_ = !join(line, dependency, own, same);
        }
        ++count;
    }
    conflicts_ = conflicts_ || count != lines_.size();
}

void SiteOutcome::add(const SiteOutcome& other) {
    if (planned_ == 0) {
        lines_ = other.lines_;
    } else if (other.planned_ != 0) {
        conflicts_ = conflicts_ || lines_.size() != other.lines_.size();
        for (std::size_t index = 0; index < lines_.size() && !conflicts_; ++index) {
            const Line& theirs = other.lines_[index];
            conflicts_ =
                !join(lines_[index], theirs.named.dependency, theirs.own,
                      theirs.same_resource && theirs.named.name == lines_[index].named.name);
        }
    }
    for (const Dependency& dependency : other.globals_) {
        add_global(dependency);
    }
    deleted_ += other.deleted_;
    pinned_ += other.pinned_;
    planned_ += other.planned_;
    conflicts_ = conflicts_ || other.conflicts_;
    changed = changed || other.changed;
    merged_into.insert(other.merged_into.begin(), other.merged_into.end());
}

bool SiteOutcome::is_uniform() const {
    return !conflicts_ && (pinned_ == 0 || pinned_ == runs()) && (deleted_ == 0 || lines_.empty());
}

std::vector<std::string> SiteOutcome::code(Dialect dialect) const {
    std::vector<NamedDependency> call;
    call.reserve(globals_.size() + lines_.size());
    for (const Dependency& dependency : globals_) {
        call.push_back({dependency, "nullptr"});
    }
    for (const Line& line : lines_) {
        call.push_back(line.named);
        if (!line.same_resource) {
            call.back().name = line.own == 0
                                   ? "<the resource that it names now>"
                                   : fmt::format("<the resource of its entry {}>", line.own + 1);
        }
    }
    return call_code(call, dialect);
}

} // namespace barrier::sync
