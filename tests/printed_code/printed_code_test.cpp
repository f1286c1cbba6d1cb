#include <gmock/gmock.h>

#include "sync/tracker/memory_state.h"
#include "tests/printed_code/engines.h"
#include "tests/support/advised.h"

namespace barrier::printed {
namespace {

Layout in_vulkan(Layout layout) {
    const bool is_its_own = std::ranges::any_of(
        Vulkan::layouts, [&](const auto& known) { return known.second == layout; });
    return is_its_own                     ? layout
           : layout == Layout::ResolveSrc ? Layout::TransferSrc
           : layout == Layout::ResolveDst ? Layout::TransferDst
                                          : Layout::General;
}

bool does_the_job(const Dependency& made, const Dependency& meant,
                  const sync::DialectTraits& dialect) {
    if (resource_of(made) != resource_of(meant) ||
        (made.image != ImageId::None && !sync::overlap(made.range, meant.range))) {
        return false;
    }
    if (!dialect.names_stages) {
        // The engine knows the state before, and a state may stand for more than was asked.
        return (made.new_layout == meant.new_layout || !is_transition(meant)) &&
               (any(made.dst_access & meant.dst_access) || !any(meant.dst_access));
    }
    const auto layout = [&](Layout each) { return dialect.is_vulkan ? in_vulkan(each) : each; };
    return std::tie(made.src_stages, made.src_access, made.dst_stages, made.dst_access) ==
               std::tie(meant.src_stages, meant.src_access, meant.dst_stages, meant.dst_access) &&
           made.old_layout == layout(meant.old_layout) &&
           made.new_layout == layout(meant.new_layout) && made.range.mips == meant.range.mips &&
           made.range.layers == meant.range.layers;
}

TEST(PrintedCode, CompilesAndMakesTheCallThatWasProved) {
    const std::vector<Sample> all = samples();
    const auto functions = compiled();
    ASSERT_EQ(functions.size(), all.size());
    std::set<Dialect> dialects;
    for (std::size_t index = 0; index < all.size(); ++index) {
        const sync::NamedCall& call = all[index].call;
        if (!all[index].can_run) {
            continue;
        }
        SCOPED_TRACE(joined(sync::call_code(call)));
        dialects.insert(call.dialect);
        const Barrier made = functions[index](all[index]);
        for (const sync::NamedDependency& meant : call.entries) {
            EXPECT_TRUE(std::ranges::any_of(made.dependencies, [&](const Dependency& each) {
                return does_the_job(each, meant.dependency, sync::traits(call.dialect));
            })) << meant.resource;
        }
    }
    EXPECT_THAT(dialects, testing::SizeIs(6));
}

} // namespace
} // namespace barrier::printed
