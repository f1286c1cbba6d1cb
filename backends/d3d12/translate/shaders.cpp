// Draws and dispatches.
#include "backends/d3d12/translate/translator.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include "format/error.h"

namespace barrier::backends::d3d12 {
namespace {

constexpr std::uint64_t largest_constants = 64 << 10;
constexpr std::uint32_t most_split_draws = 1 << 16;
constexpr std::uint32_t most_fan_vertices = 1 << 24;
/// Each size of a table is another program to compile.
constexpr std::size_t fewest_table_slots = 4;

/// Whether one needs a subresource, or memory, that the other writes in another way.
bool collide(const Touch& read, const Touch& write) {
    if (!any(write.usage & write_usages) || any(read.usage & write_usages)) {
        return false;
    }
    if (read.resource != write.resource) {
        return !read.resource->image &&
               std::ranges::count(read.resource->aliases, write.resource) != 0;
    }
    const ImageRange& a = read.range;
    const ImageRange& b = write.range;
    return a.first_mip < b.first_mip + b.mips && b.first_mip < a.first_mip + a.mips &&
           a.first_layer < b.first_layer + b.layers && b.first_layer < a.first_layer + a.layers;
}

bool writes_depth_or_stencil(const RenderState& state, const DynamicState* dynamic) {
    const auto changes = [](const StencilOps& ops) {
        return std::max({ops.fail, ops.pass, ops.depth_fail}) != StencilOp::Keep;
    };
    const bool masked = dynamic != nullptr && dynamic->stencil_front.write_mask == 0 &&
                        dynamic->stencil_back.write_mask == 0;
    return (state.depth_test && state.depth_write) ||
           (state.stencil_test && !masked &&
            (changes(state.stencil_front) || changes(state.stencil_back)));
}

/// The triangles of a fan, each with the vertex first that Vulkan takes flat values from.
std::vector<std::uint8_t> fan_indices(std::uint32_t vertices) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t last = 2; last < vertices; ++last) {
        indices.insert(indices.end(), {last - 1, last, 0});
    }
    std::vector<std::uint8_t> bytes(indices.size() * sizeof(std::uint32_t));
    std::memcpy(bytes.data(), indices.data(), bytes.size());
    return bytes;
}

} // namespace

const PipelineSlots& Translator::slots_of(const Bindings& bindings) {
    std::map<TableSizes, PipelineSlots>& variants = pipelines_[bindings.pipeline];
    const Pipeline& pipeline = objects_.get(bindings.pipeline);
    if (!objects_.get(pipeline.shaders.at(0).shader).bytecode.empty()) {
        if (variants.empty()) {
            PipelineSlots slots = native_slots(pipeline, objects_);
            for (StageSlots& stage : slots.stages) {
                for (Slot& slot : stage.slots) {
                    slot.is_in_root = slot.native->count == 1 && !slot.native->raw &&
                                      find_bound(bindings, slot, {}).stride == unknown_stride;
                }
            }
            variants[{}] = std::move(slots);
        }
        return variants.begin()->second;
    }
    const auto variant = [&](const TableSizes& sizes) -> const PipelineSlots& {
        if (!variants.contains(sizes)) {
            variants.emplace(sizes, assign_slots(pipeline, objects_, sizes));
        }
        return variants.at(sizes);
    };
    TableSizes sizes = variant({}).tables;
    for (auto& [place, size] : sizes) {
        size = static_cast<std::uint32_t>(std::bit_ceil(std::max(
            table_of(bindings, place.first, place.second).elements.size(), fewest_table_slots)));
    }
    return variant(sizes);
}

const BindGroup& Translator::group_of(const Bindings& bindings, std::uint32_t set) const {
    const BindGroup* group =
        set < bindings.groups.size() ? objects_.find(bindings.groups[set]) : nullptr;
    if (group == nullptr) {
        throw BadInput(fmt::format("pipeline \"{}\" uses set {}, which a command doesn't bind",
                                   objects_.name(bindings.pipeline), set));
    }
    return *group;
}

const DescriptorTable& Translator::table_of(const Bindings& bindings, std::uint32_t set,
                                            std::uint32_t binding) {
    const BindGroup& group = group_of(bindings, set);
    std::map<std::uint32_t, DescriptorTable>& tables = tables_[group.id];
    if (!tables.contains(binding)) {
        tables.emplace(binding, make_table(group, binding, objects_));
    }
    return tables.at(binding);
}

Bound Translator::find_bound(const Bindings& bindings, Slot slot, const TableSizes& tables) {
    if (slot.native != nullptr &&
        (slot.set >= bindings.groups.size() || bindings.groups[slot.set] == BindGroupId::None)) {
        return {};
    }
    const BindGroup* group = &group_of(bindings, slot.set);
    if (tables.contains({slot.set, slot.binding})) {
        const DescriptorTable& table = table_of(bindings, slot.set, slot.binding);
        if (slot.element == table_element) {
            return {.inline_bytes = table.slots};
        }
        if (!table.elements.empty()) {
            slot.element = table.elements[slot.element < table.elements.size() ? slot.element : 0];
        }
    }
    const auto key = [](const auto& entry) { return std::pair(entry.binding, entry.element); };
    for (const BindGroupId id : group->parts) {
        const BindGroup& part = objects_.get(id);
        if (!part.descriptors.empty() && key(part.descriptors.front()) <= key(slot)) {
            group = &part;
        }
    }
    const auto found = std::ranges::lower_bound(group->descriptors, key(slot), {}, key);
    if (found == group->descriptors.end() || key(*found) != key(slot)) {
        return {};
    }
    if (slot.kind == SlotKind::Sampler) {
        return {.sampler = objects_.find(found->sampler)};
    }
    if (slot.kind == SlotKind::Texture) {
        return {.view = found->view != ImageViewId::None ? view(found->view) : TextureView{}};
    }
    if (found->buffer == BufferId::None) {
        return {.inline_bytes = found->bytes};
    }
    std::uint64_t offset = found->offset;
    if (slot.dynamic_index >= 0) {
        std::size_t index = slot.dynamic_index;
        for (const BindGroupId earlier : std::span(bindings.groups).first(slot.set)) {
            if (earlier != BindGroupId::None) {
                index += dynamic_elements_before(objects_.get(objects_.get(earlier).layout), ~0U);
            }
        }
        offset += index < bindings.dynamic_offsets.size() ? bindings.dynamic_offsets[index] : 0;
    }
    const Bytes bytes = resources_.bytes(found->buffer, offset, found->size);
    return {.bytes = bytes.size != 0 ? bytes : Bytes{},
            .texel_format = found->texel_format,
            .stride = found->stride};
}

void Translator::bind(const Bindings& bindings, ShaderRun& run, std::vector<Input>& inputs) {
    run.pipeline = &slots_of(bindings);
    run.constants = bindings.constants;
    run.bound.reserve(run.pipeline->stages.size());
    for (const auto& [shader, slots] : run.pipeline->stages) {
        const bool pixel = shader.stage == ShaderStage::Fragment;
        // Direct3D has one scope for all stages before the rasterizer.
        const Stage stage = pixel                                  ? Stage::FragmentShader
                            : shader.stage == ShaderStage::Compute ? Stage::ComputeShader
                                                                   : Stage::VertexShader;
        std::vector<Bound>& all = run.bound.emplace_back();
        all.reserve(slots.size());
        for (const Slot& slot : slots) {
            Bound& bound = all.emplace_back(find_bound(bindings, slot, run.pipeline->tables));
            const Usage usage = slot.unordered                     ? Usage::Unordered
                                : slot.kind == SlotKind::Constants ? Usage::Constants
                                : pixel                            ? Usage::PixelRead
                                                                   : Usage::NonPixelRead;
            if (bound.view.texture != nullptr) {
                inputs.push_back({touch(bound.view, usage, stage), nullptr, &bound.view});
            } else if (bound.bytes.buffer != nullptr) {
                if (usage == Usage::Constants) {
                    bound.bytes.size = std::min(bound.bytes.size, largest_constants);
                    if (bound.bytes.offset % constants_alignment != 0) {
                        bound.bytes = snapshot(bound.bytes);
                    }
                }
                inputs.push_back({touch(bound.bytes, usage, stage), &bound.bytes});
            } else {
                continue;
            }
            inputs.back().touch.race = slot.race;
        }
    }
}

void Translator::add_arguments(const Indirect& indirect, std::uint32_t size, ShaderRun& run,
                               std::vector<Input>& inputs) {
    IndirectArguments& arguments = run.indirect;
    arguments.count = indirect.count;
    arguments.stride = indirect.count > 1 ? indirect.stride : size;
    arguments.commands =
        resources_.bytes(indirect.buffer, indirect.offset,
                         std::uint64_t{indirect.count - 1} * indirect.stride + size);
    if (indirect.count_buffer != BufferId::None) {
        arguments.counter = resources_.bytes(indirect.count_buffer, indirect.count_offset, 4);
        inputs.push_back(
            {touch(arguments.counter, Usage::Arguments, Stage::DrawIndirect), &arguments.counter});
    }
    inputs.push_back(
        {touch(arguments.commands, Usage::Arguments, Stage::DrawIndirect), &arguments.commands});
    if (run.pipeline->reads_arguments) {
        // All of a dispatch's; of a draw's the first vertex and instance, which come last.
        const bool dispatch = run.pipeline->stages[0].shader.stage == ShaderStage::Compute;
        const std::uint32_t wanted = dispatch ? size : 8;
        run.copied_arguments = snapshot(
            {arguments.commands.buffer, arguments.commands.offset + size - wanted, wanted});
        inputs.push_back({touch(run.copied_arguments, Usage::Constants,
                                dispatch ? Stage::ComputeShader : Stage::VertexShader)});
    }
}

/// A subresource has one state, so a command that also writes what it reads gets a copy to read.
std::vector<Touch> Translator::separate(std::vector<Input>& inputs) {
    std::vector<Touch> touches;
    for (Input& input : inputs) {
        if (std::ranges::any_of(
                inputs, [&](const Input& other) { return collide(input.touch, other.touch); })) {
            if (input.bytes != nullptr) {
                *input.bytes = snapshot(*input.bytes);
                input.touch = touch(*input.bytes, input.touch.usage, input.touch.stage);
            } else if (input.view != nullptr) {
                input.touch.resource = input.view->texture = &snapshot(*input.view->texture);
            }
        }
        touches.push_back(input.touch);
    }
    return touches;
}

void Translator::add(const Dispatch& dispatch) {
    const auto [x, y, z] = dispatch.groups;
    const bool indirect = dispatch.indirect.buffer != BufferId::None;
    if (!indirect && (x == 0 || y == 0 || z == 0)) {
        return;
    }
    DispatchCall call{.groups = dispatch.groups};
    std::vector<Input> inputs;
    bind(dispatch.bindings, call.run, inputs);
    call.run.arguments = {x, y, z};
    std::memcpy(call.run.system.data(), &dispatch.first_group, sizeof dispatch.first_group);
    if (indirect) {
        add_arguments({dispatch.indirect.buffer, dispatch.indirect.offset}, 12, call.run, inputs);
    }
    std::vector<Touch> touches = separate(inputs);
    emit(std::move(call), std::move(touches));
}

void Translator::add_geometry(DrawCall& call, std::vector<Input>& inputs) {
    const Draw& draw = *call.draw;
    const RenderState& state = objects_.get(draw.state);
    const Geometry* geometry = objects_.find(draw.geometry);
    const auto bound = [&](const BufferRange& range, Bytes& bytes, Usage usage, Stage stage) {
        if (range.buffer != BufferId::None && bytes.buffer == nullptr) {
            bytes = resources_.bytes(range.buffer, range.offset, range.size);
            inputs.push_back({touch(bytes, usage, stage), &bytes});
        }
    };
    if (state.topology == PrimitiveTopology::TriangleFan) {
        if (draw.indexed || draw.indirect.buffer != BufferId::None ||
            draw.count > most_fan_vertices) {
            refuse("indexed or indirect triangle fans");
        }
        const std::vector<std::uint8_t> indices = fan_indices(std::max(draw.count, 3U));
        call.indices = resources_.scratch_buffer(indices.size());
        call.index_type = IndexType::Uint32;
        upload(call.indices, indices);
        inputs.push_back({touch(call.indices, Usage::Indices, Stage::IndexInput)});
    }
    if (geometry == nullptr) {
        return;
    }
    if (draw.indexed) {
        if (geometry->index_type > IndexType::Uint32) {
            refuse("8-bit indices");
        }
        call.index_type = geometry->index_type;
        bound(geometry->indices, call.indices, Usage::Indices, Stage::IndexInput);
    }
    call.vertices.resize(geometry->vertices.size());
    for (const VertexAttribute& input : state.vertex_attributes) {
        if (input.binding < call.vertices.size() && input.location < 64 &&
            (call.run.pipeline->input_locations >> input.location & 1U) != 0) {
            bound(geometry->vertices[input.binding], call.vertices[input.binding], Usage::Vertices,
                  Stage::VertexAttributeInput);
        }
    }
}

void Translator::add_targets(DrawCall& call, std::vector<Input>& inputs) {
    call.targets = targets_;
    call.area = pass_->area;
    for (const TextureView& color : targets_.colors) {
        if (color.texture != nullptr) {
            inputs.push_back({touch(color, Usage::RenderTarget, Stage::ColorAttachmentOutput)});
        }
    }
    if (targets_.depth.texture == nullptr) {
        return;
    }
    Touch depth = touch(targets_.depth, Usage::DepthWrite, Stage::LateFragmentTests);
    const Attachment& attachment =
        pass_->depth.view != ImageViewId::None ? pass_->depth : pass_->stencil;
    const bool sampled = std::ranges::any_of(
        inputs, [&](const Input& input) { return collide(input.touch, depth); });
    if ((sampled || attachment.layout == Layout::DepthStencilReadOnly) &&
        !writes_depth_or_stencil(objects_.get(call.draw->state),
                                 objects_.find(call.draw->dynamic))) {
        call.targets.depth_read_only = true;
        depth.usage = Usage::DepthRead;
    }
    inputs.push_back({depth});
}

void Translator::add_draw(const Draw& draw, std::uint32_t index, std::uint32_t count) {
    resources_.reuse_scratch();
    DrawCall call{.draw = &draw};
    std::vector<Input> inputs;
    bind(draw.bindings, call.run, inputs);
    call.run.system[3] = index;
    call.run.arguments = {draw.indexed ? static_cast<std::uint32_t>(draw.vertex_offset)
                                       : draw.first,
                          draw.first_instance};
    if (draw.indirect.buffer != BufferId::None) {
        Indirect part = draw.indirect;
        part.offset += std::uint64_t{index} * part.stride;
        part.count = count;
        add_arguments(part, draw.indexed ? 20 : 16, call.run, inputs);
    }
    add_geometry(call, inputs);
    add_targets(call, inputs);
    std::vector<Touch> touches = separate(inputs);
    emit(std::move(call), std::move(touches));
}

void Translator::add(const Draw& draw) {
    const Indirect& indirect = draw.indirect;
    if (indirect.buffer == BufferId::None) {
        const bool fan = objects_.get(draw.state).topology == PrimitiveTopology::TriangleFan;
        if (draw.count >= (fan ? 3 : 1) && draw.instances != 0) {
            add_draw(draw, draw.draw_index, 1);
        }
        return;
    }
    if (indirect.count > 1 && slots_of(draw.bindings).reads_arguments) {
        // Direct3D counts vertices and instances from 0, so each draw needs its own constants.
        if (indirect.count_buffer != BufferId::None || indirect.count > most_split_draws) {
            refuse(fmt::format("a counted indirect draw whose shader reads the vertex, instance or "
                               "draw index, as \"{}\" does",
                               objects_.name(draw.bindings.pipeline)));
        }
        for (std::uint32_t index = 0; index < indirect.count; ++index) {
            add_draw(draw, index, 1);
        }
    } else if (indirect.count != 0) {
        add_draw(draw, 0, indirect.count);
    }
}

} // namespace barrier::backends::d3d12
