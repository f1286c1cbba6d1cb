#include "sync/hazards/binding_accesses.h"

#include "format/commands.h"

namespace barrier::sync {
namespace {

Layout either_binding(Layout known, Layout other) {
    return known == Layout::Undefined || known == other ? other : Layout::General;
}

} // namespace

const BindingAccesses::Layouts& BindingAccesses::layouts_in(BindGroupId group) {
    const auto [entry, is_new] = groups_.try_emplace(group);
    Layouts& layouts = entry->second;
    const auto add = [&](BindGroupId part) {
        for (const Descriptor& descriptor : objects_.get(part).descriptors) {
            if (descriptor.buffer != BufferId::None && descriptor.layout != Layout::Undefined) {
                Layout& known = layouts[{descriptor.buffer, descriptor.offset}];
                known = either_binding(known, descriptor.layout);
            }
        }
    };
    if (is_new) {
        add(group);
        for (const BindGroupId part : objects_.get(group).parts) {
            add(part);
        }
    }
    return layouts;
}

Layout BindingAccesses::layout_of(const Use& use, const Bindings& bindings) {
    Layout layout{};
    for (const BindGroupId group : bindings.groups) {
        if (group == BindGroupId::None) {
            continue;
        }
        const Layouts& layouts = layouts_in(group);
        if (const auto found = layouts.find({use.buffer, use.bytes.offset});
            found != layouts.end()) {
            layout = either_binding(layout, found->second);
        }
    }
    return layout;
}

void BindingAccesses::add(std::span<const Use> given, const Use& added) {
    if (uses_.empty()) {
        uses_.assign(given.begin(), given.end());
    }
    uses_.push_back(added);
}

std::span<const Use> BindingAccesses::widen(const Command& command, std::span<const Use> uses) {
    const Bindings* bindings = bindings_of(command.op);
    uses_.clear();
    for (std::size_t index = 0; bindings != nullptr && index < uses.size(); ++index) {
        Use added = uses[index];
        if (added.buffer == BufferId::None || added.access != Access::ShaderStorageRead) {
            continue;
        }
        // An observed access, which may start anywhere in its range, brings its binding's layout.
        added.layout = added.grade == Grade::Exact ? added.layout : layout_of(added, *bindings);
        if (added.layout == Layout::ShaderReadOnly) {
            // A barrier to a shader resource has this access, and one to unordered access has not.
            added.access = Access::ShaderSampledRead;
        } else if (added.layout == Layout::ReadWrite) {
            // No hazard, as the shader is known not to write, but the optimizer keeps its barriers.
            added.access = Access::ShaderStorageWrite;
            added.reads = false;
            added.writes = true;
            added.caveat = Caveat::OtherData;
            added.grade = Grade::Possible;
        } else {
            continue;
        }
        const Layout binding = added.layout;
        // Only a read that is itself certain leaves this to uncovered_read().
        added.layout = uses[index].grade == Grade::Possible ? Layout::Undefined : binding;
        add(uses, added);
        uses_[index].layout = binding;
    }
    return uses_.empty() ? uses : uses_;
}

std::optional<Use> BindingAccesses::uncovered_read(const Conflict& conflict) {
    Use read = conflict.later;
    if (read.buffer == BufferId::None || read.layout != Layout::ReadWrite || !read.writes ||
        !conflict.earlier.writes || conflict.earlier.grade == Grade::Possible ||
        conflict.ordering.safe) {
        return std::nullopt;
    }
    read.access |= Access::ShaderStorageRead;
    read.reads = true;
    read.writes = false;
    read.caveat = Caveat::None;
    read.grade = Grade::Bounded;
    return read;
}

void BindingAccesses::take(const Record& record) {
    if (const auto* retire = std::get_if<Retire>(&record)) {
        for (const ObjectId id : retire->objects) {
            groups_.erase(static_cast<BindGroupId>(id));
        }
    }
}

} // namespace barrier::sync
