// LiteFX's barriers: a pair of stage masks, and accesses and layouts for each resource.
#include "sync/dialects/barrier_code.h"
#include "sync/dialects/engines.h"
#include "sync/dialects/native_values.h"

namespace barrier::sync {
namespace {

using namespace dialect;

void round_to_litefx(Barrier& barrier) {
    const auto stages = [](Stage mask) {
        return std::max(
            native_flags(mask, stage_words, &Words<Stage>::explicit_word, litefx_stages),
            litefx_none);
    };
    const auto access = [](const Side& side) {
        return std::max(native_flags(engine_access(side), access_words,
                                     &Words<Access>::explicit_word, litefx_accesses),
                        litefx_none);
    };
    // An entry's own stages tell a copy from a resolve.
    for (Dependency& d : barrier.dependencies) {
        d.native_src_access = access(before(d));
        d.native_dst_access = access(after(d));
    }
    share_stages(barrier);
    for (Dependency& d : barrier.dependencies) {
        d.native_src_sync = stages(d.src_stages);
        d.native_dst_sync = stages(d.dst_stages);
        d.src_stages = lower_flags(litefx_stages, d.native_src_sync);
        d.dst_stages = lower_flags(litefx_stages, d.native_dst_sync);
        d.src_access = lower_flags(litefx_accesses, d.native_src_access);
        d.dst_access = lower_flags(litefx_accesses, d.native_dst_access);
    }
}

CodeLines litefx_entries(const NamedDependency& named) {
    const Dependency& d = named.dependency;
    const std::string name = name_in_code(named);
    const std::string accesses =
        flags_code(d.native_src_access, litefx_accesses, "ResourceAccess::", "None") + ", " +
        flags_code(d.native_dst_access, litefx_accesses, "ResourceAccess::", "None");
    if (d.image == ImageId::None) {
        return {is_global(d) ? fmt::format(".wait({})", accesses)
                             : fmt::format(".transition({}, {})", name, accesses)};
    }
    const std::string layouts = named.layouts_vary ? "old_layout, new_layout"
                                                   : fmt::format("ImageLayout::{}, ImageLayout::{}",
                                                                 words(d.old_layout).explicit_word,
                                                                 words(d.new_layout).explicit_word);
    if (d.range == named.whole && !named.range_varies) {
        return {fmt::format(".transition({}, {}, {})", name, accesses, layouts)};
    }
    const std::string range = named.range_varies
                                  ? "level, levels, layer, layers"
                                  : fmt::format("{}, {}, {}, {}", d.range.first_mip, d.range.mips,
                                                d.range.first_layer, d.range.layers);
    CodeLines entries;
    for_each_flag(d.range.aspects, [&](Aspect aspect) {
        entries.push_back(fmt::format(".transition({}, {}, {}, {}, {})", name, range,
                                      aspect == Aspect::Stencil ? 1 : 0, accesses, layouts));
    });
    return entries;
}

Code litefx_code(const NamedCall& call) {
    const Dependency& first = call.entries.front().dependency;
    const auto stages = [](std::uint32_t bits) {
        return flags_code(bits, litefx_stages, "PipelineStage::", "None");
    };
    Code code{{"commands.barrier("},
              {fmt::format("    commands.makeBarrier({}, {})", stages(first.native_src_sync),
                           stages(first.native_dst_sync)),
               CodeLine::shared}};
    for (int entry = 0; entry < std::ssize(call.entries); ++entry) {
        for (const std::string& text : litefx_entries(call.entries[entry])) {
            code.push_back({"        " + text, entry});
        }
    }
    code.push_back({");"});
    return code;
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
                                  .fault = litefx_fault,
                                  .call_code = litefx_code,
                                  .round = round_to_litefx};

} // namespace barrier::sync
