// LiteFX's barriers: a pair of stage masks, and accesses and layouts for each resource.
#include "sync/dialects/engines.h"
#include "sync/dialects/native_values.h"

namespace barrier::sync {
namespace {

using namespace dialect;

std::string litefx_code(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string& name = named.name;
    const auto access = [](const Side& side) {
        return in_words(engine_access(side), access_words, &Words<Access>::explicit_word, "",
                        "None");
    };
    const std::string accesses = access(before(d)) + ", " + access(after(d));
    if (d.image == ImageId::None) {
        return d.buffer == BufferId::None ? fmt::format(".wait({})", accesses)
                                          : fmt::format(".transition({}, {})", name, accesses);
    }
    std::string code;
    for_each_flag(d.range.aspects, [&](Aspect aspect) {
        code += fmt::format(".transition({}, {}, {}, {}, {}, {}, {}, {}, {})", name,
                            d.range.first_mip, d.range.mips, d.range.first_layer, d.range.layers,
                            aspect == Aspect::Stencil ? 1 : 0, accesses,
                            words(d.old_layout).explicit_word, words(d.new_layout).explicit_word);
    });
    return code;
}

std::string litefx_layout(Layout layout) { return std::string(words(layout).explicit_word); }

std::string start_litefx_call(Stage sources, Stage destinations, CodeLines& /*lines*/) {
    const auto stages = [](Stage mask) {
        return in_words(mask, stage_words, &Words<Stage>::explicit_word, "", "None");
    };
    return fmt::format("makeBarrier({}, {})", stages(sources), stages(destinations));
}

std::string none_fault(std::uint32_t sync, std::uint32_t access) {
    if ((sync & litefx_none) != 0 && sync != litefx_none) {
        return "the stage None is combined with another";
    }
    return sync == litefx_none && access != litefx_none ? "the stage None needs the access None"
                                                        : "";
}

/// The trace has one pair of accesses for copies and resolves, and LiteFX has two.
std::string resolve_fault(std::uint32_t sync, std::uint32_t access, Layout layout) {
    const bool copies = (access & litefx_access::transfers) != 0;
    const bool resolves = (access & litefx_access::resolves) != 0;
    const std::uint32_t stages = (sync & litefx_stage::all) != 0 ? ~0U : sync;
    if (copies && (stages & litefx_stage::transfer) == 0 && (stages & litefx_stage::resolve) != 0) {
        return "the stage Resolve makes ResolveRead and ResolveWrite, not the accesses of Transfer";
    }
    if (resolves && (stages & litefx_stage::resolve) == 0 &&
        (stages & litefx_stage::transfer) != 0) {
        return "the stage Transfer doesn't make ResolveRead or ResolveWrite";
    }
    const bool for_resolves = layout == Layout::ResolveSrc || layout == Layout::ResolveDst;
    if (for_resolves ? copies : resolves && layout != Layout::Undefined) {
        return fmt::format("the layout {} doesn't permit the accesses of {}",
                           words(layout).explicit_word, for_resolves ? "Transfer" : "Resolve");
    }
    return {};
}

BarrierFault litefx_fault(const Dependency& d, const BarrierContext& at) {
    // A pass leaves an image that it resolved in Common.
    const Layout from = d.old_layout == Layout::Common ? Layout::Undefined : d.old_layout;
    return first_fault(at.in_pass && is_transition(d),
                       {none_fault(d.native_src_sync, d.native_src_access),
                        none_fault(d.native_dst_sync, d.native_dst_access),
                        resolve_fault(d.native_src_sync, d.native_src_access, from),
                        resolve_fault(d.native_dst_sync, d.native_dst_access, d.new_layout),
                        layout_fault(d, at.queue)});
}

} // namespace

const DialectTraits litefx_traits{.rests_in_common = true,
                                  .advised_in = Dialect::Explicit,
                                  .fault = litefx_fault,
                                  .dependency_code = litefx_code,
                                  .layout_code = litefx_layout,
                                  .start_call = start_litefx_call};

} // namespace barrier::sync
