#include "backends/d3d12/shaders/hlsl.h"

#include <algorithm>

#include "backends/d3d12/shaders/cross.h"
#include "backends/d3d12/shaders/entry.h"
#include "backends/d3d12/spirv/vkd3d.h"
#include "format/error.h"

namespace barrier::backends::d3d12 {
namespace {

template <class F> void blaming(const std::string& shader, F work) {
    try {
        work();
    } catch (const Unavailable& construct) {
        throw Unavailable(shader + " does not translate to HLSL: " + construct.what());
    } catch (const std::out_of_range&) {
        throw Unavailable(shader + " does not translate to HLSL: an instruction lacks an operand");
    }
}

class PipelineTranslator {
public:
    PipelineTranslator(const PipelineSlots& slots, const Objects& objects,
                       const HlslOptions& options)
        : slots_(slots), objects_(objects), options_(options) {}

    HlslProgram run() {
        // The stages' values rise in the order in which they run.
        std::map<ShaderStage, const StageSlots*> ordered;
        for (const StageSlots& stage : slots_.stages) {
            ordered[stage.shader.stage] = &stage;
            if (stage.shader.stage < ShaderStage::Fragment) {
                rasterized_ = std::max(rasterized_, stage.shader.stage);
            }
        }
        for (const auto& each : ordered) {
            HlslStage& out = result_.stages[each.first];
            out.name = shader_text(each.second->shader, slots_.pipeline, objects_);
            blaming(out.name, [&] { translate(*each.second, out); });
        }
        for (std::size_t index = 1; index < entries_.size(); ++index) {
            if (entries_[index].stage != ShaderStage::Fragment) {
                link(entries_[index - 1], entries_[index]);
            }
        }
        if (any(rasterized_)) {
            link_rasterizer();
        }
        for (const EntryPoint& entry : entries_) {
            HlslStage& out = result_.stages[entry.stage];
            blaming(out.name, [&] {
                out.code += write_main(entry);
                if (entry.stage == rasterized_ && entry.stage != ShaderStage::Vertex) {
                    result_.primitives = made_primitives(entry.modes, entry.stage);
                }
            });
        }
        return std::move(result_);
    }

private:
    [[nodiscard]] std::uint32_t input_vertices(const EntryPoint& entry) const {
        switch (entry.stage) {
        case ShaderStage::TessellationControl: return std::max(options_.patch_points, 1U);
        case ShaderStage::TessellationEvaluation:
            return entries_.at(1).modes.at(spv::ExecutionModeOutputVertices).at(0);
        case ShaderStage::Geometry: return geometry_input_vertices(entry.modes);
        default: return 0;
        }
    }

    void translate(const StageSlots& stage, HlslStage& out) {
        const ShaderStage kind = stage.shader.stage;
        if (kind == ShaderStage::TessellationControl &&
            std::ranges::any_of(stage.slots, &Slot::unordered)) {
            spirv::reject("a writable resource in a tessellation control shader");
        }
        spirv::Module module = spirv::flatten(objects_.get(stage.shader.shader), stage);
        spirv::require_known_constructs(module);
        EntryPoint entry{.stage = kind, .modes = spirv::execution_modes(module)};
        entry.input_vertices = input_vertices(entry);
        entry.signed_attributes = kind == ShaderStage::Vertex ? options_.signed_attributes : 0;
        spirv::lower_blocks(module, stage);
        out.samplings = spirv::lower_images(module, stage);
        spirv::lower_arithmetic(module);
        spirv::lower_subgroups(module, kind);
        entry.shader =
            spirv::lower_ports(module, stage, {entry.input_vertices, kind == rasterized_});
        require_known_builtins(entry.shader, kind);
        if (options_.for_vkd3d) {
            spirv::work_around_vkd3d(module, stage, out.samplings);
            out.code = spirv::vkd3d_prelude(options_.is_software_device);
        }
        spirv::lower_jumps_from_switches(module);
        out.code += cross_compile(module);
        result_.sizes_points |= entry.shader.sizes_points && kind >= rasterized_;
        entries_.push_back(std::move(entry));
    }

    void link(EntryPoint& before, EntryPoint& after) const {
        before.given = after.taken = passed_inputs(after.shader.inputs, true);
        if (after.stage != ShaderStage::TessellationEvaluation) {
            return;
        }
        before.patch = after.patch = passed_inputs(after.shader.inputs, false);
        spirv::Modes& modes = before.modes;
        modes.insert(after.modes.begin(), after.modes.end());
        if (options_.flips_winding) {
            const bool was_clockwise = modes.erase(spv::ExecutionModeVertexOrderCw) != 0;
            modes.erase(spv::ExecutionModeVertexOrderCcw);
            modes[was_clockwise ? spv::ExecutionModeVertexOrderCcw
                                : spv::ExecutionModeVertexOrderCw];
        }
        after.modes = modes;
    }

    void link_rasterizer() {
        EntryPoint& last = *std::ranges::find(entries_, rasterized_, &EntryPoint::stage);
        EntryPoint none;
        EntryPoint& pixel = entries_.back().stage == ShaderStage::Fragment ? entries_.back() : none;
        const spirv::Ports& read = pixel.shader.inputs;
        spirv::Ports written = last.shader.outputs;
        const spirv::PortId primitive{spv::BuiltInPrimitiveId};
        const auto pass_primitive_on = [&] {
            if (read.contains(primitive)) {
                written.insert(*read.find(primitive));
            }
        };
        if (last.stage == ShaderStage::Geometry) {
            pass_primitive_on();
        }
        last.given = pixel.taken = rasterized(written, read);
        pixel.given = pixel_outputs(pixel.shader.outputs);
        result_.writes_depth = pixel.shader.outputs.contains({spv::BuiltInFragDepth});
        result_.has_flat_inputs = std::ranges::any_of(last.given, [](const SignatureMember& each) {
            return each.scalar == "uint" && each.port.builtin != spv::BuiltInPrimitiveId;
        });
        if (options_.flat_from_last && result_.has_flat_inputs &&
            last.stage == ShaderStage::Vertex) {
            pass_primitive_on();
            pixel.taken = rasterized(written, read);
            result_.stages[ShaderStage::Geometry] = {
                write_flat_from_last(last.given, pixel.taken, *options_.flat_from_last),
                "the geometry shader for flat values from the last vertex"};
        }
    }

    const PipelineSlots& slots_;
    const Objects& objects_;
    const HlslOptions& options_;
    /// The last stage before the rasterizer.
    ShaderStage rasterized_{};
    std::vector<EntryPoint> entries_;
    HlslProgram result_;
};

} // namespace

HlslProgram translate_pipeline(const PipelineSlots& slots, const Objects& objects,
                               const HlslOptions& options) {
    return PipelineTranslator(slots, objects, options).run();
}

} // namespace barrier::backends::d3d12
