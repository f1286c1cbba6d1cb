// In LiteFX and Direct3D 12 the binding decides a buffer's access, whatever the shader does with
// it. The Recorder says which it is in the descriptor's layout: ReadWrite or ShaderReadOnly.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "sync/tracker/conflict.h"

namespace barrier::sync {

class BindingAccesses {
public:
    explicit BindingAccesses(const Objects& objects) : objects_(objects) {}

    /// The uses, with what their bindings add to the reads of storage buffers. Those reads get the
    /// descriptor's layout. Valid until the next call.
    std::span<const Use> widen(const Command& command, std::span<const Use> uses);

    /// If a write is not visible to the access that a writable binding adds, the read through that
    /// binding, which then has a hazard.
    static std::optional<Use> uncovered_read(const Conflict& conflict);

    /// Takes the records that are not submissions.
    void take(const Record& record);

private:
    /// By buffer and offset. General where it is bound in both ways.
    using Layouts = std::map<std::pair<BufferId, std::uint64_t>, Layout>;

    const Layouts& layouts_in(BindGroupId group);
    Layout layout_of(const Use& use, const Bindings& bindings);

    void add(std::span<const Use> given, const Use& added);

    const Objects& objects_;
    std::unordered_map<BindGroupId, Layouts> groups_;
    std::vector<Use> uses_;
};

} // namespace barrier::sync
