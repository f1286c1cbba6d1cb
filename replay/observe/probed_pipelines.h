// Instruments each pipeline as far as the commands that use it need.
#pragma once

#include "replay/instrument/instrumented_stage.h"
#include "replay/observe/new_records.h"
#include "sync/observe/suspects.h"

namespace barrier::replay {

/// Which elements of an array have a descriptor.
struct PresentElements {
    /// Up to the last that has one.
    std::uint32_t count = 0;
    std::uint32_t first = 0;
    /// With a bit of 0 after the last.
    std::vector<std::uint32_t> bits;
    bool has_suspect = false;
};

struct ProbedCommand {
    const sync::ObservedShaders* shaders = nullptr;
    /// None if the command is to run as it is.
    PipelineId pipeline{};
    std::uint32_t set = 0;
    std::uint64_t input_locations = 0;
    struct Slot {
        std::uint64_t range_bytes = UINT32_MAX;
        /// Valid while its group lives. Null unless the shader indexes the binding.
        const PresentElements* elements = nullptr;
    };
    std::vector<Slot> slots;
};

class ProbedPipelines {
public:
    /// `marks_layout` is that of the group with the table and the facts.
    ProbedPipelines(const Objects& objects, const sync::Suspects& suspects,
                    sync::Observations& observations, NewRecords& records,
                    BindGroupLayoutId marks_layout)
        : objects_(objects), suspects_(suspects), observations_(observations), records_(records),
          marks_layout_(marks_layout) {}

    /// Defines the objects that the result names. May put a copy in the place of a group.
    ProbedCommand probe(Bindings& bindings);

    /// Retires what was made for these objects.
    void forget(std::span<const ObjectId> dead);

private:
    struct Slot {
        std::uint64_t least_bytes = 0;
        /// Those that the code names outright.
        std::set<std::uint32_t> elements;
        bool is_computed = false;
        bool is_array = false;
        bool holds_images = false;
    };
    struct Probed {
        std::vector<InstrumentedStage> stages;
        std::vector<ProbedSlot> probed_slots;
        std::vector<Slot> slots; ///< one for each of those
        ProbedCommand command;
        std::vector<ObjectId> defined;
    };

    void prepare(const Pipeline& pipeline, Probed& probed) const;
    void instrument(const Pipeline& pipeline, Probed& probed);
    /// Fills in the facts, and says whether every access must be marked.
    bool examine(const Bindings& bindings, const ProbedSlot& where, const Slot& slot,
                 ProbedCommand::Slot& facts);
    BindGroupId with_substitutes(BindGroupId id);
    const PresentElements& present_in(BindGroupId group, std::uint32_t binding);

    const Objects& objects_;
    const sync::Suspects& suspects_;
    sync::Observations& observations_;
    NewRecords& records_;
    BindGroupLayoutId marks_layout_;
    std::unordered_map<PipelineId, Probed> pipelines_;
    std::unordered_map<BindGroupId, std::map<std::uint32_t, PresentElements>> groups_;
    std::unordered_map<BindGroupId, BindGroupId> completed_groups_;
};

} // namespace barrier::replay
