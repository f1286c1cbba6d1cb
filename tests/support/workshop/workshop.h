// A Recorder that writes to memory, with a table, a chain of addresses and a world to trace.
#pragma once

#include <gmock/gmock.h>

#include "capture/recorder/litefx.h"
#include "tests/support/advised.h"
#include "traces/scenes/props.h"

namespace barrier::modern {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::ThrowsMessage;
using Stages = litefx::PipelineStage;
using Accesses = litefx::ResourceAccess;

inline constexpr std::uint32_t converted_code[] = {
#include "converted.comp.inc"
};
inline constexpr std::uint32_t offset_code[] = {
#include "offset.comp.inc"
};
inline constexpr std::uint32_t pick_code[] = {
#include "pick.comp.inc"
};
inline constexpr std::uint32_t callable_code[] = {
#include "probe.rcall.inc"
};
inline constexpr std::uint32_t closest_hit_code[] = {
#include "probe.rchit.inc"
};
inline constexpr std::uint32_t generation_code[] = {
#include "probe.rgen.inc"
};
inline constexpr std::uint32_t intersection_code[] = {
#include "probe.rint.inc"
};
inline constexpr std::uint32_t miss_code[] = {
#include "probe.rmiss.inc"
};
inline constexpr std::uint32_t query_code[] = {
#include "query.comp.inc"
};
inline constexpr std::uint32_t tally_code[] = {
#include "tally.mesh.inc"
};

inline constexpr std::uint64_t buffer_bytes = 16384;
inline constexpr std::uint32_t table_size = 100'000;

/// A VkAccelerationStructureInstanceKHR.
struct Instance {
    std::array<float, 12> transform;
    std::uint32_t index_and_mask = 0xff000000;
    std::uint32_t record_and_flags = 0;
    std::uint64_t structure;
};

template <class F> void for_each_command_of(TraceReader reader, F&& visit) {
    while (const Record* record = reader.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(reader.objects(), *submission,
                             [&](const Command& command) { visit(reader.objects(), command); });
        }
    }
}

template <class R = litefx::Recorder> struct Workshop {
    BufferId buffer(const char* name, Bytes contents = std::array<char, buffer_bytes>{},
                    BufferUsage more = {}) {
        using enum BufferUsage;
        const BufferUsage usage =
            StorageBuffer | TransferDst | IndirectBuffer | ShaderDeviceAddress;
        return recorder.create_buffer({.name = name, .usage = usage | more}, contents);
    }

    /// See pick.comp for the source of its index.
    PipelineId pick(std::uint64_t source) {
        return recorder.create_pipeline({.name = "pick",
                                         .compute = {pick_code, "main", {{0, 4, source}}},
                                         .table_size = table_size});
    }

    void link(std::uint64_t source, std::uint64_t target) {
        commands.use(recorder.create_pipeline({"link", {scenes::shaders::link_comp}}));
        commands.push_constants(std::array{source, target}).dispatch(64);
    }
    void follow(BufferId addresses) {
        commands.use(recorder.create_pipeline({"follow", {scenes::shaders::follow_comp}}));
        commands.push_constants(recorder.address(addresses)).dispatch(64);
    }

    /// Structures lie side by side in one buffer.
    StructureId structure(bool top_level = false) {
        if (pool == BufferId::None) {
            pool = recorder.create_buffer({.name = "pool",
                                           .size = 1 << 20,
                                           .usage = BufferUsage::AccelerationStructureStorage});
        }
        const BufferRange storage{pool, structures++ * buffer_bytes, buffer_bytes};
        return recorder.create_structure({.top_level = top_level, .storage = storage});
    }
    BufferId input(const char* name, Bytes contents) {
        return buffer(name, contents, BufferUsage::AccelerationStructureBuildInputReadOnly);
    }
    BufferId unit_box() { return input("box", std::array<float, 6>{0, 0, 0, 1, 1, 1}); }

    void build_box(StructureId box, BufferId scratch = {}, BufferId corners = {}) {
        corners = corners == BufferId::None ? unit_box() : corners;
        commands.build({.dst = box,
                        .inputs = {{Primitive::Boxes, 1, {corners}, 24}},
                        .scratch = {scratch == BufferId::None ? buffer("scratch") : scratch}});
    }

    /// The box twice: from x = 0 at a distance of 3, and from x = 2 at 5.
    StructureId build_world(StructureId box) {
        const std::uint64_t address = recorder.address(box);
        const Instance instances[] = {
            {.transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 3}, .structure = address},
            {.transform = {1, 0, 0, 2, 0, 1, 0, 0, 0, 0, 1, 5}, .structure = address}};
        const StructureId world = structure(true);
        commands.build({.dst = world,
                        .inputs = {{Primitive::Instances, 2, {input("instances", instances)}}},
                        .scratch = {buffer("scratch")}});
        return world;
    }

    /// Binds a pipeline that finds a distance for each x, and multiplies it by ten.
    ShaderTables prepare_rays(StructureId world, BufferId result) {
        const PipelineId probe =
            recorder.create_pipeline({.name = "probe",
                                      .ray_groups = {{.generation = {generation_code}},
                                                     {.miss = {miss_code}},
                                                     {.closest_hit = {closest_hit_code},
                                                      .intersection = {intersection_code}},
                                                     {.callable = {callable_code}}}});
        struct alignas(64) ShaderRecord {
            GroupHandle handle;
            std::uint64_t factor;
        };
        std::array<ShaderRecord, 4> records{};
        for (std::uint32_t group = 0; group < records.size(); ++group) {
            records[group].handle = recorder.group_handle(probe, group);
        }
        records.back().factor = recorder.address(buffer("factor", 10.0F));
        const BufferId table = buffer("shader table", records, BufferUsage::ShaderBindingTable);
        commands.use(probe).bind(
            0, recorder.create_set({acceleration_structure(world), storage(result)}));
        return {{table, 0, 64}, {{table, 64, 64}}, {{table, 128, 64}, 64}, {{table, 192}, 64}};
    }

    /// Binds a mesh pipeline that counts its groups, inside a pass.
    void prepare_meshes(BufferId tally) {
        const ImageId target =
            recorder.create_image(scenes::color_target("target", Format::R8G8B8A8Unorm, {8, 8}));
        commands.begin_pass({.colors = {{target}}});
        commands.use(recorder.create_pipeline({.name = "tally", .mesh = {tally_code}}));
        commands.bind(0, recorder.create_set({storage(tally)}));
    }

    void submit() {
        recorder.submit(commands);
        commands = recorder.begin();
    }

    /// Each hazard as "KIND on RESOURCE: EARLIER, LATER". With none, "unanalyzed RESOURCE" for each
    /// resource that has such a conflict.
    std::vector<std::string> findings() {
        submit();
        const sync::Findings found = findings_of(sink.records);
        std::vector<std::string> lines;
        for (const sync::Hazard& hazard : found.hazards) {
            lines.push_back(std::string(sync::kind_name(hazard.kind)) + " on " + hazard.resource +
                            ": " + hazard.earlier.what + ", " + hazard.later.what);
        }
        for (std::size_t index = 0; index < found.unanalyzed.size() && found.hazards.empty();
             ++index) {
            lines.push_back("unanalyzed " + found.unanalyzed[index].resource);
        }
        lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
        return lines;
    }

    MemorySink sink;
    R recorder{sink};
    decltype(recorder.begin()) commands = recorder.begin();
    BufferId pool{};
    std::uint64_t structures = 0;
};

} // namespace barrier::modern
