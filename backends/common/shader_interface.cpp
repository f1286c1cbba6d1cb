#include "backends/common/shader_interface.h"

#include <algorithm>

#include <fmt/core.h>

#include "format/error.h"
#include "sync/shaders/interface.h"
#include "sync/shaders/uses.h"

namespace barrier::backends {
namespace {

const BindingLayout* find_slot(const sync::BindingUse& use, const PipelineLayout& layout,
                               const Objects& objects) {
    if (use.set >= layout.groups.size() || layout.groups[use.set] == BindGroupLayoutId::None) {
        return nullptr;
    }
    for (const BindingLayout& slot : objects.get(layout.groups[use.set]).bindings) {
        if (slot.binding == use.binding && slot.count != 0) {
            return &slot;
        }
    }
    return nullptr;
}

} // namespace

std::uint64_t check_shader_interface(const Pipeline& pipeline, const Objects& objects) {
    std::uint64_t used_sets = 0;
    for (const PipelineShader& stage : pipeline.shaders) {
        const Shader& shader = objects.get(stage.shader);
        const auto declared = sync::shader_interface(shader, stage).bindings;
        for (const sync::BindingUse& use : sync::shader_uses(shader, stage).bindings) {
            const auto reject = [&](const std::string& fault) {
                throw BadInput(fmt::format(
                    "the {} shader of pipeline \"{}\" uses set {}, binding {}, which its layout {}",
                    to_string(stage.stage), objects.name(pipeline.id), use.set, use.binding,
                    fault));
            };
            const BindingLayout* slot = find_slot(use, objects.get(pipeline.layout), objects);
            const auto fits = [&](const sync::DeclaredBinding& variable) {
                return variable.set == use.set && variable.binding == use.binding &&
                       sync::can_serve(slot->type, variable.type);
            };
            if (slot == nullptr) {
                reject("lacks");
            } else if (!any(slot->stages & stage.stage)) {
                reject("doesn't give to that stage");
            } else if (std::none_of(declared.begin(), declared.end(), fits)) {
                reject("gives the wrong type " + to_string(slot->type));
            }
            used_sets |= std::uint64_t{1} << use.set;
        }
    }
    return used_sets;
}

} // namespace barrier::backends
