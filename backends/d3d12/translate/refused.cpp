// Commands that the backend can't execute, such as those of mesh shaders and ray tracing. What they
// touch is known all the same, so their barriers can be lowered, listed and checked.
#include "backends/d3d12/translate/translator.h"

#include <deque>

#include "format/reflect.h"

namespace barrier::backends::d3d12 {
namespace {

/// The first that an access has decides. All others are those of shaders.
constexpr std::pair<Access, Usage> usage_of_access[] = {
    {Access::IndirectCommandRead, Usage::Arguments},
    {Access::IndexRead, Usage::Indices},
    {Access::VertexAttributeRead, Usage::Vertices},
    {Access::UniformRead, Usage::Constants},
    {Access::ColorAttachmentRead | Access::ColorAttachmentWrite, Usage::RenderTarget},
    {Access::DepthStencilAttachmentRead | Access::DepthStencilAttachmentWrite, Usage::DepthWrite},
    {Access::TransferWrite, Usage::CopyDest},
    {Access::TransferRead, Usage::CopySource},
    {Access::AccelerationStructureWrite, Usage::StructureWrite},
    {Access::AccelerationStructureRead, Usage::StructureRead},
};

/// Direct3D has one scope for each of these groups of stages.
constexpr std::pair<Stage, Stage> joined_stages[] = {
    {Stage::TessellationControlShader | Stage::TessellationEvaluationShader |
         Stage::GeometryShader | Stage::TaskShader | Stage::MeshShader,
     Stage::VertexShader},
    {Stage::EarlyFragmentTests, Stage::LateFragmentTests},
    {Stage::Blit | Stage::Clear | Stage::Resolve, Stage::Copy},
};

Usage usage_of(const sync::Use& use, const Operation& op) {
    const auto* build = std::get_if<BuildStructure>(&op);
    if (build != nullptr && use.buffer == build->scratch.buffer &&
        use.bytes.offset == build->scratch.offset) {
        return Usage::Unordered;
    }
    if (use.role == sync::Role::Attachment && use.layout == Layout::DepthStencilReadOnly) {
        return Usage::DepthRead;
    }
    for (const auto& [access, usage] : usage_of_access) {
        if (any(use.access & access)) {
            return usage;
        }
    }
    return use.writes                           ? Usage::Unordered
           : use.stage == Stage::FragmentShader ? Usage::PixelRead
                                                : Usage::NonPixelRead;
}

Stage stage_of(const sync::Use& use) {
    for (const auto& [group, stage] : joined_stages) {
        if (any(use.stage & group)) {
            return stage;
        }
    }
    return use.stage;
}

} // namespace

void Translator::add_refused(const Command& command, const std::string& reason) {
    std::deque<Bytes> buffers;
    std::deque<TextureView> views;
    std::vector<Input> inputs;
    for (const sync::Use& use : use_finder_.uses(command)) {
        const Usage usage = usage_of(use, command.op);
        if (use.image != ImageId::None) {
            TextureView& view = views.emplace_back(TextureView{&resources_.get(use.image)});
            inputs.push_back({{view.texture, usage, stage_of(use), use.range}, nullptr, &view});
        } else if (any(usage & structure_usages)) {
            inputs.push_back(
                {touch({&resources_.structures_in(use.buffer), use.bytes.offset, use.bytes.size},
                       usage, stage_of(use))});
        } else {
            Bytes& bytes = buffers.emplace_back(
                resources_.bytes(use.buffer, use.bytes.offset, use.bytes.size));
            inputs.push_back({touch(bytes, usage, stage_of(use)), &bytes});
        }
        inputs.back().touch.race =
            race_of(use.grade != sync::Grade::Possible, use.writes, use.atomic);
    }
    std::vector<Touch> touches = separate(inputs);
    emit(Refused{type_name(command.op), reason}, std::move(touches));
}

} // namespace barrier::backends::d3d12
