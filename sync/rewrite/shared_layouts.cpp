#include "sync/rewrite/shared_layouts.h"

#include "format/commands.h"
#include "sync/uses/pipelines.h"

namespace barrier::sync {
namespace {

bool is_for_reading(Layout layout) {
    return layout == Layout::ShaderReadOnly || layout == Layout::TransferSrc ||
           layout == Layout::ReadOnly;
}

bool joins_two_reads(const Need& need) {
    return need.is_transition && is_for_reading(need.old_layout) && is_for_reading(need.new_layout);
}

template <class T>
concept Binds = requires(T op) {
    op.bindings.groups;
};
template <class T>
concept CopiesAnImage = std::is_same_v<T, CopyImage> || std::is_same_v<T, BlitImage>;

bool can_name_another_layout(const Operation& op) {
    return std::visit(
        []<class T>(const T&) {
            return Binds<T> || CopiesAnImage<T> || std::is_same_v<T, CopyImageToBuffer>;
        },
        op);
}

class StretchFinder {
public:
    StretchFinder(const Plan& plan, const Objects& objects) : plan_(plan), objects_(objects) {}

    std::vector<SharedLayout> find() {
        for_each_in_result(
            plan_, [&](const Position& position) { take(position); },
            [&](std::uint32_t index) { take(index); });
        while (!open_.empty()) {
            end(open_.begin());
        }
        return std::move(found_);
    }

private:
    struct Stretch {
        SharedLayout shared;
        Layout layout{};
        std::size_t readers_before_last = 0; ///< that come before its last transition
    };
    using Stretches = std::multimap<ImageId, Stretch>;

    /// Its last transition then leaves it, so what comes after that keeps its layout.
    Stretches::iterator end(Stretches::iterator entry) {
        Stretch& stretch = entry->second;
        if (stretch.shared.transitions.size() > 2) {
            stretch.shared.readers.resize(stretch.readers_before_last);
            found_.push_back(std::move(stretch.shared));
        }
        return open_.erase(entry);
    }

    /// Ends the stretches on a range that `goes_on` returns false for.
    template <class F> void meet(ImageId image, const ImageRange& range, F&& goes_on) {
        for (auto [entry, last] = open_.equal_range(image); entry != last;) {
            const bool stays =
                !overlap(entry->second.shared.range, range) || goes_on(entry->second);
            entry = stays ? std::next(entry) : end(entry);
        }
    }

    void interrupt(ImageId image, const ImageRange& range) {
        meet(image, range, [](const Stretch&) { return false; });
    }

    void take(const Position& position) {
        const std::vector<Dependency>& dependencies = position.barrier.dependencies;
        for (std::uint32_t index = 0; index < dependencies.size(); ++index) {
            const Dependency& change = dependencies[index];
            if (change.image == ImageId::None) {
                continue;
            }
            const SharedLayout::Transition here{
                static_cast<std::uint32_t>(&position - plan_.positions.data()), index};
            bool continued = false;
            meet(change.image, change.range, [&](Stretch& stretch) {
                if (stretch.shared.range != change.range) {
                    return false;
                }
                stretch.shared.transitions.push_back(here);
                stretch.readers_before_last = stretch.shared.readers.size();
                stretch.layout = change.new_layout;
                continued = is_for_reading(change.new_layout) && is_for_reading(change.old_layout);
                return continued;
            });
            if (!continued && is_for_reading(change.new_layout)) {
                open_.emplace(change.image,
                              Stretch{{change.image, change.range, {here}}, change.new_layout});
            }
        }
    }

    void take(std::uint32_t index) {
        const Operation& op = plan_.commands[index]->op;
        if (const Barrier* barrier = barrier_in(*plan_.commands[index])) {
            for (const Dependency& dependency : barrier->dependencies) {
                interrupt(dependency.image, dependency.range);
            }
        } else if (const auto* pass = std::get_if<BeginPass>(&op)) {
            for (const ImageViewId view : attached_views(*pass)) {
                const Use shown = view_use(objects_, view, {});
                interrupt(shown.image, shown.range);
            }
        }
        const std::span<const Use> uses = plan_.uses_of(index);
        for (const Use& use : uses) {
            meet(use.image, use.range, [&](Stretch& stretch) {
                // A copy has one layout for all its regions.
                const auto fits = [&](const Use& other) {
                    return other.image != use.image ||
                           (other.writes && !overlap(other.range, stretch.shared.range)) ||
                           (!other.writes && other.grade != Grade::Possible &&
                            other.layout == stretch.layout &&
                            contains(stretch.shared.range, other.range));
                };
                stretch.shared.readers.push_back(index);
                return can_name_another_layout(op) && std::all_of(uses.begin(), uses.end(), fits);
            });
        }
    }

    const Plan& plan_;
    const Objects& objects_;
    Stretches open_;
    std::vector<SharedLayout> found_;
};

/// A command's bind groups, with the layouts that the stretches give them.
using ChangedGroups = std::map<std::uint32_t, BindGroup>;

void share_layout(const Bindings& bindings, const SharedLayout& shared, const Objects& objects,
                  ChangedGroups& groups) {
    const auto shows_it = [&](const Descriptor& descriptor) {
        if (descriptor.view == ImageViewId::None) {
            return false;
        }
        const Use shown = view_use(objects, descriptor.view, {});
        return shown.image == shared.image && contains(shared.range, shown.range) &&
               is_for_reading(descriptor.layout);
    };
    for (std::uint32_t set = 0; set < bindings.groups.size(); ++set) {
        const BindGroup* group = objects.find(bindings.groups[set]);
        if (group == nullptr ||
            std::none_of(group->descriptors.begin(), group->descriptors.end(), shows_it)) {
            continue;
        }
        for (Descriptor& descriptor : groups.try_emplace(set, *group).first->second.descriptors) {
            descriptor.layout = shows_it(descriptor) ? Layout::ReadOnly : descriptor.layout;
        }
    }
}

} // namespace

std::vector<SharedLayout> shared_layouts(const Plan& plan, const Objects& objects) {
    if (std::none_of(plan.needs.begin(), plan.needs.end(), joins_two_reads)) {
        return {};
    }
    return StretchFinder(plan, objects).find();
}

void write_with_shared_layouts(const Planned& planned, PlanWriter& writer) {
    Plan& plan = planned.plan;
    const std::vector<SharedLayout> stretches = shared_layouts(plan, planned.objects);
    std::map<std::uint32_t, std::vector<const SharedLayout*>> by_reader;
    for (const SharedLayout& shared : stretches) {
        for (const SharedLayout::Transition& at : shared.transitions) {
            Dependency& change = plan.positions[at.position].barrier.dependencies[at.dependency];
            if (&at != &shared.transitions.front() && change.old_layout != Layout::Undefined) {
                change.old_layout = Layout::ReadOnly;
            }
            if (&at != &shared.transitions.back()) {
                change.new_layout = Layout::ReadOnly;
            }
        }
        for (const std::uint32_t reader : shared.readers) {
            by_reader[reader].push_back(&shared);
        }
    }
    std::deque<Command> changed;
    for (const auto& entry : by_reader) {
        Command& command = changed.emplace_back(*plan.commands[entry.first]);
        plan.commands[entry.first] = &command;
        std::visit(
            [&]<class T>(T& op) {
                if constexpr (Binds<T>) {
                    ChangedGroups groups;
                    for (const SharedLayout* shared : entry.second) {
                        share_layout(op.bindings, *shared, planned.objects, groups);
                    }
                    for (auto& [set, group] : groups) {
                        op.bindings.groups[set] = writer.share(std::move(group));
                    }
                } else if constexpr (CopiesAnImage<T>) {
                    op.src_layout = Layout::ReadOnly;
                } else if constexpr (std::is_same_v<T, CopyImageToBuffer>) {
                    op.layout = Layout::ReadOnly;
                }
            },
            command.op);
    }
    writer.write(planned.submission, plan);
}

} // namespace barrier::sync
