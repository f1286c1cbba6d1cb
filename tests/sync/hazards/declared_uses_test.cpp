// The reference model takes its accesses from the UseFinder, as the checker does. So these hold the
// UseFinder against what a scenario says that its commands do.
#include "sync/uses/uses.h"
#include "tests/sync/verdicts.h"

namespace barrier::sync {
namespace {

/// What the last dispatch, draw or transfer of the scenario does to a part's resource.
std::vector<Use> last_uses_of(Scenario& frame, const Part& part) {
    TraceReader trace = frame.trace();
    UseFinder finder(trace.objects());
    std::vector<Use> found;
    while (const Record* record = trace.next()) {
        if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(trace.objects(), *submission, [&](const Command& command) {
                const std::span<const Use> uses = finder.uses(command);
                if (!std::holds_alternative<EndPass>(command.op)) {
                    found.assign(uses.begin(), uses.end());
                }
            });
        }
    }
    std::erase_if(found, [&](const Use& use) {
        return use.buffer != part.buffer || use.image != part.image;
    });
    return found;
}

void expect_declared(Scenario& frame, const Part& part, Scope declared) {
    const std::vector<Use> uses = last_uses_of(frame, part);
    ASSERT_EQ(uses.size(), 1U);
    EXPECT_EQ(to_string(uses[0].stage), to_string(declared.stages));
    EXPECT_EQ(to_string(uses[0].access), to_string(declared.access));
    EXPECT_EQ(uses[0].writes,
              any(declared.access & (Access::ShaderStorageWrite | Access::TransferWrite)));
    EXPECT_EQ(uses[0].range, part.range);
    EXPECT_EQ(uses[0].bytes.offset, part.bytes.offset);
    EXPECT_LE(uses[0].bytes.size, part.bytes.size);
}

TEST(DeclaredUses, OfEachActOfADispatch) {
    const std::pair<Act (*)(const Part&), Scope> on_buffers[] = {
        {reads, compute_read},
        {writes, compute_write},
        {updates, compute_read | compute_write},
        {adds_atomically, compute_read | compute_write},
        {uniform, compute_uniform},
        {dynamic_uniform, compute_uniform},
        {arguments, indirect_read}};
    for (const auto& [act, declared] : on_buffers) {
        Scenario frame;
        const Part part = frame.buffer("data").at(256, 256);
        frame.dispatch({act(part)});
        expect_declared(frame, part, declared);
    }
    const std::pair<Act (*)(const Part&), Scope> on_images[] = {
        {reads, compute_read}, {writes, compute_write}, {samples, compute_sample}};
    for (const auto& [act, declared] : on_images) {
        Scenario frame;
        const Part part = frame.image("picture", Layout::General, {.mips = 2}).mip(1);
        frame.dispatch({act(part)});
        expect_declared(frame, part, declared);
    }
}

TEST(DeclaredUses, OfEachActOfADraw) {
    const std::pair<Act (*)(const Part&), Scope> acts[] = {
        {reads, fragment_read},
        {writes, fragment_write},
        {vertices, attribute_read},
        {indices, index_read},
        {arguments, indirect_read},
        {[](const Part& part) { return in_vertex_shader(reads(part)); }, vertex_read}};
    for (const auto& [act, declared] : acts) {
        Scenario frame;
        const Part part = frame.buffer("data").at(256, 256);
        frame.render({{frame.image("target", Layout::General)}}, {act(part)});
        expect_declared(frame, part, declared);
    }
}

TEST(DeclaredUses, OfBothSidesOfACopyAndOfNothingThatIsOnlyBound) {
    Scenario copy;
    const Part from = copy.buffer("from").at(256, 256);
    const Part to = copy.buffer("to").at(512, 256);
    copy.copy(from, to);
    expect_declared(copy, from, copy_read);
    expect_declared(copy, to, copy_write);

    Scenario idle;
    const Part bound = idle.buffer("bound");
    idle.dispatch({ignores(bound)});
    EXPECT_TRUE(last_uses_of(idle, bound).empty());
}

} // namespace
} // namespace barrier::sync
