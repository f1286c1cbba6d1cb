#include "sync/uses/uses.h"
#include "tests/support/workshop/workshop.h"

namespace barrier::modern {
namespace {

/// With no barrier, a fill of the buffer at element 7, and then a read through the table.
std::vector<std::string> fill_and_pick(std::uint64_t source, std::uint32_t pushed) {
    Workshop shop;
    const BufferId filled = shop.buffer("filled");
    shop.commands.fill(filled, 1).use(shop.pick(source)).push_constants(pushed);
    shop.commands.bind(
        0, shop.recorder.create_set({structured(shop.buffer("other")).at(0, 5),
                                     structured(filled).at(0, 7), storage(shop.buffer("result"))}));
    shop.commands.dispatch(1);
    return shop.findings();
}

TEST(Tables, AnIndexFromAPushConstantOrASpecializationConstantIsExact) {
    const auto hazard = ElementsAre("read-after-write on filled: buffer fill, dispatch");
    EXPECT_THAT(fill_and_pick(0, 3), hazard);
    EXPECT_THAT(fill_and_pick(0, 2), IsEmpty());
    EXPECT_THAT(fill_and_pick(7, 0), hazard);
    EXPECT_THAT(fill_and_pick(5, 0), IsEmpty());
}

TEST(Tables, AnIndexFromMemoryLeavesTheConflictUnanalyzed) {
    EXPECT_THAT(fill_and_pick(1, 0), ElementsAre("unanalyzed filled"));
}

TEST(Tables, AChangeToAHundredThousandDescriptorsStoresOnePartAndAPickTouchesOneElement) {
    constexpr std::uint32_t changes = 5;
    Workshop shop;
    const BufferId pool = shop.buffer("pool");
    std::vector<Binding> bindings{storage(shop.buffer("result")).at(1)};
    for (std::uint32_t element = 0; element < table_size; ++element) {
        bindings.push_back(structured({pool, element % 64 * 256, 4}).at(0, element));
    }
    ResourceSet table = shop.recorder.create_set(bindings);
    const PipelineId pick = shop.pick(0);
    for (std::uint32_t change = 0; change <= changes; ++change) {
        shop.commands.use(pick).bind(0, table).push_constants(change * 5000).dispatch(1);
        shop.submit();
        table = shop.recorder.update_set(
            table, {structured(shop.buffer("new")).at(0, (change + 1) * 10'000 + 1)});
    }

    std::size_t stored = 0;
    std::vector<std::string> read;
    TraceReader reader(shop.sink.records);
    sync::UseFinder finder(reader.objects());
    while (const Record* record = reader.next()) {
        if (const auto* group = std::get_if<BindGroup>(record)) {
            stored += group->descriptors.size();
        } else if (const auto* submission = std::get_if<Submission>(record)) {
            for_each_command(reader.objects(), *submission, [&](const Command& command) {
                const std::span<const sync::Use> uses = finder.uses(command);
                ASSERT_EQ(uses.size(), 2U);
                read.push_back(reader.objects().name(uses.front().buffer));
            });
        }
    }
    EXPECT_EQ(stored, table_size + 1 + changes * 256);
    EXPECT_THAT(read, ElementsAre("pool", "new", "new", "new", "new", "new"));
}

TEST(Tables, AnUnknownIndexTouchesEachResourceOnceAndOnlyWhereItIsBound) {
    Workshop shop;
    const BufferId dense = shop.buffer("dense");
    const BufferId sparse = shop.buffer("sparse");
    std::vector<Binding> bindings{storage(shop.buffer("result")).at(1)};
    for (std::uint32_t element = 0; element < 3000; ++element) {
        const BufferSlice slice = element % 3 == 0 ? BufferSlice(sparse, element % 2 * 512, 256)
                                                   : BufferSlice(dense, element % 64 * 256, 256);
        bindings.push_back(structured(slice).at(0, element));
    }
    shop.commands.use(shop.pick(1)).bind(0, shop.recorder.create_set(bindings)).dispatch(1);
    shop.submit();

    std::vector<std::string> candidates;
    for_each_command_of(TraceReader(shop.sink.records),
                        [&](const Objects& objects, const Command& command) {
                            sync::UseFinder finder(objects);
                            for (const sync::Use& use : finder.uses(command)) {
                                if (use.grade == sync::Grade::Possible) {
                                    candidates.push_back(objects.name(use.buffer) + ' ' +
                                                         std::to_string(use.bytes.offset) + '+' +
                                                         std::to_string(use.bytes.size));
                                }
                            }
                        });
    EXPECT_THAT(candidates, ElementsAre("dense 0+16384", "sparse 0+256", "sparse 512+256"));
}

TEST(Tables, DerivedBarriersBringEveryCandidateIntoItsLayout) {
    Workshop<Recorder> shop;
    const SamplerId sampler = shop.recorder.create_sampler({});
    std::vector<Binding> materials;
    for (std::uint32_t element = 0; element < 3; ++element) {
        const ImageId image = shop.recorder.create_image(scenes::color_target("material"));
        shop.commands.begin_pass({.colors = {{image}}}).end_pass();
        materials.push_back(sampled(image, sampler).at(0, element * 100));
    }
    const scenes::Pillars pillars(shop.recorder);
    shop.commands.begin_pass(
        {.colors = {{shop.recorder.create_image(scenes::color_target("lit"))}}});
    shop.commands.use(shop.recorder.create_pipeline(
        scenes::Pillars::pipeline("materials", scenes::shaders::materials_frag)));
    pillars.draw(shop.commands.bind(0, shop.recorder.create_set(materials)));
    shop.commands.end_pass();
    EXPECT_THAT(shop.findings(), IsEmpty());

    std::size_t made_readable = 0;
    for_each_command_of(
        TraceReader(shop.sink.records), [&](const Objects&, const Command& command) {
            if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
                for (const Dependency& each : barrier->dependencies) {
                    made_readable += each.new_layout == Layout::ShaderReadOnly ? 1 : 0;
                }
            }
        });
    EXPECT_EQ(made_readable, materials.size());
}

TEST(Tables, AResourceMayBeDestroyedOnceItIsUnbound) {
    Workshop shop;
    const BufferId doomed = shop.buffer("doomed");
    const ResourceSet table =
        shop.recorder.create_set({structured(doomed).at(0, 9), storage(shop.buffer("result"))});
    const ResourceSet without = shop.recorder.update_set(table, {unbound().at(0, 9)});
    shop.recorder.destroy(doomed);
    shop.commands.use(shop.pick(1));
    EXPECT_THAT([&] { shop.commands.bind(0, table).dispatch(1); },
                ThrowsMessage<BadInput>(HasSubstr("\"doomed\" has been destroyed")));
    shop.commands.bind(0, without).dispatch(1);
    EXPECT_THAT(shop.findings(), IsEmpty());
}

TEST(Tables, AnElementPastTheTablesSizeIsRefused) {
    Workshop shop;
    const BufferId data = shop.buffer("data");
    shop.commands.use(shop.pick(1))
        .bind(0, shop.recorder.create_set({structured(data).at(0, table_size), storage(data)}));
    EXPECT_THAT([&] { shop.commands.dispatch(1); },
                ThrowsMessage<BadInput>(HasSubstr("table_size is 100000")));
}

TEST(ModernScenes, TheCommittedTracesHoldTheCommandsOfTheirSources) {
    const auto outline = [](TraceReader reader) {
        std::vector<std::uint64_t> numbers;
        for_each_command_of(std::move(reader), [&](const Objects&, const Command& command) {
            numbers.push_back(command.op.index());
            if (const auto* barrier = std::get_if<Barrier>(&command.op)) {
                for (const Dependency& each : barrier->dependencies) {
                    numbers.insert(numbers.end(), {raw(each.src_stages), raw(each.src_access),
                                                   raw(each.dst_stages), raw(each.dst_access)});
                }
            }
        });
        return numbers;
    };
    for (const scenes::Scene& scene : scenes::modern()) {
        MemorySink fresh;
        scene.record(fresh);
        const std::filesystem::path stored = std::string(SCENES_FOLDER "/") + scene.name + ".fbs";
        EXPECT_EQ(outline(TraceReader(stored)), outline(TraceReader(fresh.records)))
            << scene.name << ": build the target update-traces";
    }
}

} // namespace
} // namespace barrier::modern
