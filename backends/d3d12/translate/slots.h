// Which register each descriptor that a pipeline's shaders use is bound to.
#pragma once

#include <algorithm>
#include <map>

#include "format/objects.h"

namespace barrier::backends::d3d12 {

/// Every shader has these constant buffers, and its descriptors follow them.
enum : std::uint32_t {
    /// A dispatch's first group; or whether a draw turns y over, whether its depth runs from -1, 0
    /// and its index. Then, at its register's number, the sizes of each resource.
    system_register,
    /// The group counts of a dispatch, or the first vertex and instance of a draw.
    arguments_register,
    push_constants_register,
    first_slot_register
};

/// In the last of a sampler's sizes: it takes coordinates in texels.
inline constexpr std::uint32_t unnormalized_bit = 1U << 31U;

/// An index that only the device knows becomes a switch over the elements. A longer array is a
/// table: it has a slot for each different descriptor in it, and this one, which says for each
/// element which slot has it.
inline constexpr std::uint32_t table_element = ~0U;
inline constexpr std::uint32_t longest_table = 64 << 10;
inline constexpr std::uint32_t most_table_slots = 128;

/// The slots of each table, by set and binding.
using TableSizes = std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t>;

enum class SlotKind : std::uint8_t { Constants, Words, Texels, Texture, Sampler };

/// When an unordered access is a hazard with another one of the same bytes.
enum class Race : std::uint8_t {
    Always,
    UnlessAtomicToo,
    UnlessReadToo,
    /// It may not happen at all.
    Never
};

inline Race race_of(bool is_certain, bool writes, bool atomic) {
    return !is_certain ? Race::Never
           : atomic    ? Race::UnlessAtomicToo
           : writes    ? Race::Always
                       : Race::UnlessReadToo;
}

/// One view or sampler. A combined image sampler is two slots with one register number.
struct Slot {
    std::uint32_t set = 0;
    std::uint32_t binding = 0;
    std::uint32_t element = 0;
    std::uint32_t shader_register = 0;
    SlotKind kind{};
    /// What no shader of the pipeline writes is a shader resource, and the rest unordered.
    bool unordered = false;
    Race race = Race::Always;
    /// For a dynamic buffer: the dynamic elements before it in its set.
    std::int32_t dynamic_index = -1;
    /// Of bytecode, which runs as it is: the registers that this is an element of.
    const ShaderRegister* native = nullptr;
    /// A structured buffer whose stride only the shader knows is a root descriptor.
    bool is_in_root = false;
};

inline std::uint32_t register_count(std::span<const Slot> slots) {
    return slots.empty() ? first_slot_register : slots.back().shader_register + 1;
}

struct StageSlots {
    PipelineShader shader;
    std::vector<Slot> slots;
};

/// Of a combined image sampler, the image's. The register must be one of the stage's.
inline const Slot& slot_at(const StageSlots& stage, std::uint32_t shader_register) {
    return stage.slots.at(std::ranges::find(stage.slots, shader_register, &Slot::shader_register) -
                          stage.slots.begin());
}

struct PipelineSlots {
    PipelineId pipeline{};
    std::vector<StageSlots> stages;
    std::uint32_t constant_bytes = 0;
    /// A shader reads a value that Direct3D gives it only through arguments_register.
    bool reads_arguments = false;
    /// A bit for each location of a vertex input.
    std::uint64_t input_locations = 0;
    TableSizes tables;
    /// The shaders are bytecode, and have none of the registers above.
    bool is_native = false;
};

/// Throws Unavailable for a stage or a descriptor type that HLSL's shader model 5.1 can't have.
/// A table that `tables` lacks gets one slot.
PipelineSlots assign_slots(const Pipeline& pipeline, const Objects& objects, TableSizes tables);

/// For a pipeline of bytecode.
PipelineSlots native_slots(const Pipeline& pipeline, const Objects& objects);

/// The elements of a layout's dynamic bindings before `binding`.
std::uint32_t dynamic_elements_before(const BindGroupLayout& layout, std::uint32_t binding);

/// Names a shader in a message.
std::string shader_text(const PipelineShader& shader, PipelineId pipeline, const Objects& objects);

} // namespace barrier::backends::d3d12
