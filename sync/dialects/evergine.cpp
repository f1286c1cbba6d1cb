// Evergine's barriers, which name only the next state.
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/engines.h"
#include "sync/dialects/native_values.h"

namespace barrier::sync {
namespace {

using namespace dialect;

std::string evergine_statement(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string name = name_in_code(named);
    if (is_between_storage_accesses(d)) {
        return fmt::format("commands.resourceBarrierUnorderedAccessView({});", name);
    }
    const bool is_image = d.image != ImageId::None;
    const std::string kind = is_image ? "Texture" : "Buffer";
    const std::string range = is_partial(named)
                                  ? fmt::format(", {}, {}, {}, {}", d.range.first_mip, d.range.mips,
                                                d.range.first_layer, d.range.layers)
                                  : "";
    return fmt::format("commands.barrier({}Barrier({}, {}{}));", kind, name,
                       with_prefix(kind + "State::", state_for(after(d), is_image, false, true)),
                       range);
}

Code evergine_code(const NamedCall& call) {
    Code code;
    for (int entry = 0; entry < std::ssize(call.entries); ++entry) {
        code.push_back({evergine_statement(call.entries[entry]), entry});
    }
    return code;
}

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
                                    .fault = evergine_fault,
                                    .call_code = evergine_code,
                                    .is_required = changes_buffer_state};

} // namespace barrier::sync
