// Evergine's barriers, which name only the next state.
#include "sync/dialects/engines.h"
#include "sync/dialects/native_values.h"

namespace barrier::sync {
namespace {

using namespace dialect;

std::string evergine_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    if (is_between_storage_accesses(d)) {
        return fmt::format("ResourceBarrierUnorderedAccessView({})", named.name);
    }
    const std::string state = d.image != ImageId::None
                                  ? std::string(words(d.new_layout).state)
                                  : in_words(engine_access(with_some_access(after(d), true)),
                                             access_words, &Words<Access>::state, "", "None");
    return is_partial(named)
               ? fmt::format("Barrier({}, {}, {}, {}, {}, {})", named.name, state,
                             d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers)
               : fmt::format("Barrier({}, {})", named.name, state);
}

std::string evergine_layout(Layout layout) { return std::string(words(layout).state); }

BarrierFault evergine_fault(const Dependency& d, const BarrierContext& at) {
    const std::uint32_t writes =
        d.image == ImageId::None ? evergine_buffer::writes : evergine_texture::writes;
    return first_fault(at.in_pass, {mix_fault(d.native_new_layout, writes)});
}

bool changes_buffer_state(const Dependency& d) {
    return d.buffer != BufferId::None && d.native_old_layout != d.native_new_layout;
}

} // namespace

const DialectTraits evergine_traits{.names_stages = false,
                                    .has_global_barriers = false,
                                    .advised_in = Dialect::StateOnly,
                                    .fault = evergine_fault,
                                    .dependency_code = evergine_code,
                                    .layout_code = evergine_layout,
                                    .is_required = changes_buffer_state};

} // namespace barrier::sync
