// Local reads in dynamic rendering. The pass gets input attachments as a subpass has them, and a
// fragment shader whose outputs go to other attachments is changed to write to those.
#include <algorithm>
#include <set>

#include <spirv/unified1/spirv.h>

#include "capture/layer/calls/graphics_state.h"
#include "capture/layer/state/capture.h"
#include "format/spirv_words.h"

namespace barrier::layer {
namespace {

/// False if an output takes up several locations.
bool relocate_outputs(std::vector<std::uint32_t>& code,
                      const std::vector<std::uint32_t>& locations) {
    std::set<std::uint32_t> wide_types;
    std::map<std::uint32_t, bool> is_wide_output;
    for_each_instruction<SpvOp>(code, [&](SpvOp op, auto words) {
        if (op == SpvOpTypeArray || op == SpvOpTypeStruct ||
            (op == SpvOpTypePointer && wide_types.contains(words[2]))) {
            wide_types.insert(words[0]);
        } else if (op == SpvOpVariable && words[2] == SpvStorageClassOutput) {
            is_wide_output[words[1]] = wide_types.contains(words[0]);
        }
    });
    // An output that no attachment takes goes to one that is not written, or past them all.
    std::vector<std::uint32_t> taken = locations;
    bool is_possible = true;
    for_each_instruction<SpvOp>(code, [&](SpvOp op, auto words) {
        if (op == SpvOpDecorate && words[1] == SpvDecorationLocation &&
            is_wide_output.contains(words[0])) {
            is_possible = is_possible && !is_wide_output[words[0]];
            auto place = std::find(taken.begin(), taken.end(), words[2]);
            if (place == taken.end()) {
                place = std::find(taken.begin(), taken.end(), VK_ATTACHMENT_UNUSED);
            }
            const auto index = static_cast<std::uint32_t>(place - taken.begin());
            grown_to(taken, index) = std::exchange(words[2], index);
        }
    });
    return is_possible;
}

std::shared_ptr<PipelineState> relocated_pipeline(const PipelineState& original,
                                                  const std::vector<std::uint32_t>& locations) {
    auto state = std::make_shared<PipelineState>(original);
    state->relocated.clear();
    state->pipeline.id = {};
    Shader shader = original.fragment_shader->value;
    if (!relocate_outputs(shader.spirv, locations)) {
        state->unsupported = "an array of fragment outputs whose locations are mapped anew";
    }
    std::replace(state->shaders.begin(), state->shaders.end(), original.fragment_shader,
                 make_shareable(std::move(shader)));
    return state;
}

InputAttachment local_input(const Capture& capture, const Attachment& attachment, Aspect aspect) {
    const Objects& objects = capture.file.objects();
    const ImageView* view = objects.find(attachment.view);
    const bool is_readable = view != nullptr &&
                             any(objects.get(view->image).usage & ImageUsage::InputAttachment) &&
                             attachment.layout != Layout::ColorAttachment &&
                             attachment.layout != Layout::DepthStencilAttachment;
    return is_readable ? InputAttachment{attachment.view, attachment.layout, aspect}
                       : InputAttachment{};
}

} // namespace

const std::shared_ptr<PipelineState>& mapped_pipeline(CommandBuffer& recording) {
    const std::shared_ptr<PipelineState>& pipeline = recording.graphics.pipeline;
    LocalReads& reads = recording.local_reads;
    if (!pipeline || pipeline->unsupported != nullptr || !pipeline->fragment_shader) {
        return pipeline;
    }
    const auto& sets = pipeline->layout->sets;
    if (std::any_of(sets.begin(), sets.end(),
                    [](const auto& set) { return set->has_input_attachments; })) {
        reads.uses_own_indices |= !reads.inputs;
        if (reads.inputs) {
            reads.used_inputs.insert(reads.inputs->begin(), reads.inputs->end());
        }
    }
    std::uint32_t index = 0;
    if (std::all_of(reads.locations.begin(), reads.locations.end(), [&](std::uint32_t location) {
            return location == index++ || location == VK_ATTACHMENT_UNUSED;
        })) {
        return pipeline;
    }
    std::shared_ptr<PipelineState>& relocated = pipeline->relocated[reads.locations];
    if (!relocated) {
        relocated = relocated_pipeline(*pipeline, reads.locations);
    }
    return relocated;
}

void add_local_reads(CommandBuffer& recording) {
    LocalReads reads = std::exchange(recording.local_reads, {});
    if (!reads.locations.empty()) {
        recording.change_state();
    }
    if (reads.piece == nullptr || (!reads.uses_own_indices && reads.used_inputs.empty())) {
        return;
    }
    auto& pass = std::get<BeginPass>(reads.piece->commands.at(reads.position).op);
    for (std::uint32_t index = 0; reads.uses_own_indices && index < pass.colors.size(); ++index) {
        reads.used_inputs.emplace(index, index);
    }
    for (const auto& [index, source] : reads.used_inputs) {
        const bool is_depth = source == LocalReads::depth;
        if (source < pass.colors.size()) {
            grown_to(pass.inputs, index) =
                local_input(*recording.capture, pass.colors[source], Aspect::Color);
        } else if (is_depth || source == LocalReads::stencil) {
            grown_to(pass.inputs, index) =
                local_input(*recording.capture, is_depth ? pass.depth : pass.stencil,
                            is_depth ? Aspect::Depth : Aspect::Stencil);
        }
    }
}

#ifdef VK_VERSION_1_4
void cmd_set_rendering_attachment_locations(CommandBuffer& recording,
                                            const VkRenderingAttachmentLocationInfo* info) {
    const auto given =
        items(info->pColorAttachmentLocations,
              info->pColorAttachmentLocations != nullptr ? info->colorAttachmentCount : 0);
    recording.local_reads.locations.assign(given.begin(), given.end());
    recording.change_state();
}

void cmd_set_rendering_input_attachment_indices(CommandBuffer& recording,
                                                const VkRenderingInputAttachmentIndexInfo* info) {
    auto& inputs = recording.local_reads.inputs.emplace();
    for (std::uint32_t color = 0; color < info->colorAttachmentCount; ++color) {
        const std::uint32_t* indices = info->pColorAttachmentInputIndices;
        inputs[indices != nullptr ? indices[color] : color] = color;
    }
    if (info->pStencilInputAttachmentIndex != nullptr) {
        inputs[*info->pStencilInputAttachmentIndex] = LocalReads::stencil;
    }
    if (info->pDepthInputAttachmentIndex != nullptr) {
        inputs[*info->pDepthInputAttachmentIndex] = LocalReads::depth;
    }
    inputs.erase(VK_ATTACHMENT_UNUSED);
}

void inherit_local_reads(CommandBuffer& recording, const void* chain) {
    if (const auto* locations = find_in_chain<VkRenderingAttachmentLocationInfo>(
            chain, VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_LOCATION_INFO)) {
        cmd_set_rendering_attachment_locations(recording, locations);
    }
    if (const auto* indices = find_in_chain<VkRenderingInputAttachmentIndexInfo>(
            chain, VK_STRUCTURE_TYPE_RENDERING_INPUT_ATTACHMENT_INDEX_INFO)) {
        cmd_set_rendering_input_attachment_indices(recording, indices);
    }
}
#else
void inherit_local_reads(CommandBuffer& /*recording*/, const void* /*chain*/) {}
#endif

} // namespace barrier::layer
