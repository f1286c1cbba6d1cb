// One shader of a pipeline, ready to be instrumented for any choice of bindings.
#pragma once

#include <memory>

#include "replay/instrument/probes.h"

namespace barrier::replay {

class InstrumentedStage {
public:
    /// Throws Unobservable, as code() does.
    InstrumentedStage(Shader shader, PipelineShader stage);

    /// How many bytes a binding's range must have for each access with its computed indices at 0.
    [[nodiscard]] std::uint64_t least_bytes(std::uint32_t set, std::uint32_t binding) const;
    /// Whether it declares the binding as an array.
    [[nodiscard]] bool indexes(std::uint32_t set, std::uint32_t binding) const;

    /// See add_probes(). `needs_images`: some exact slot holds images or texel buffers.
    std::optional<SpirvWords> code(std::span<const ProbedSlot> slots, bool needs_images,
                                   std::uint32_t set, std::vector<sync::AccessSite>& sites);

private:
    void analyze();
    /// Gives each use of a parameter the descriptor that its caller passes.
    void inline_calls();

    Shader shader_;
    PipelineShader stage_;
    bool is_inlined_ = false;
    std::unique_ptr<sync::SpirvModule> module_;
    ShaderAccesses found_;
};

} // namespace barrier::replay
