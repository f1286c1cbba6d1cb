#include "sync/uses/uses.h"
#include "tests/support/workshop/workshop.h"

namespace barrier::modern {
namespace {

struct Addresses : testing::Test, Workshop<> {
    const BufferId first = buffer("first");
    const std::uint64_t a = recorder.address(first);
    const std::uint64_t b = recorder.address(buffer("second"));
    const std::uint64_t c = recorder.address(buffer("third"));
};

TEST_F(Addresses, ThoseInPushConstantsAreTiedToTheirBuffers) {
    link(a, b);
    link(a, c);
    EXPECT_THAT(findings(), IsEmpty());
    link(a, b);
    link(b, c);
    EXPECT_THAT(findings(), ElementsAre("read-after-write on second: dispatch, dispatch"));
}

TEST_F(Addresses, ThoseThatTheHostStoredAreTiedAlsoAfterACopy) {
    const BufferId links = buffer("links");
    commands.upload(links, std::array{b, c});
    submit();
    commands.fill(first, 1);
    follow(links);
    EXPECT_THAT(findings(), IsEmpty());
    link(a, b);
    follow(links);
    EXPECT_THAT(findings(), ElementsAre("read-after-write on second: dispatch, dispatch"));
}

TEST_F(Addresses, OneThatAShaderMayHaveReplacedMayLeadAnywhere) {
    const BufferId links = buffer("links");
    recorder.write(links, std::array{b, c});
    link(a, recorder.address(links));
    submit();
    commands.fill(first, 1);
    follow(links);
    EXPECT_THAT(findings(), ElementsAre("unanalyzed first"));
}

TEST_F(Addresses, TwoPlacesInOneBufferAreNoProvenHazard) {
    link(a, b);
    link(b + 256, c);
    EXPECT_THAT(findings(), ElementsAre("unanalyzed second"));
}

TEST_F(Addresses, NorAreTwoOffsetsThatAShaderAddsToOneAddress) {
    commands.use(recorder.create_pipeline({"offset", {offset_code}}));
    commands.push_constants(std::array<std::uint64_t, 2>{b, 64}).dispatch(1);
    commands.push_constants(std::array<std::uint64_t, 2>{b, 128}).dispatch(1);
    EXPECT_THAT(findings(), ElementsAre("unanalyzed second"));
}

TEST_F(Addresses, TheBytesThatOnePointsToMayBeUndefined) {
    const BufferId fresh = recorder.create_buffer(
        {.size = buffer_bytes,
         .usage = BufferUsage::ShaderDeviceAddress | BufferUsage::TransferDst});
    commands.fill({fresh, 256}, 1);
    submit();
    link(recorder.address(fresh), b);
    EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(Addresses, ABufferThatWasNotMadeToHaveOneIsRefused) {
    const BufferId plain = recorder.create_buffer({.name = "plain", .size = 4});
    EXPECT_THAT([&] { return recorder.address(plain); },
                ThrowsMessage<BadInput>(HasSubstr("ShaderDeviceAddress")));
}

TEST(DerivedBarriers, ProtectUnknownAddressesAmongFewBuffersAndAmongMany) {
    for (const std::size_t buffers : {std::size_t{1}, sync::most_candidates + 1}) {
        Workshop<Recorder> shop;
        for (std::size_t index = 0; index < buffers; ++index) {
            shop.buffer("candidate", 0);
        }
        const BufferId links = shop.buffer("links");
        shop.commands.fill(links, 1);
        shop.follow(links);
        shop.commands.fill(links, 2);
        shop.submit();

        std::string order;
        for_each_command_of(TraceReader(shop.sink.records),
                            [&](const Objects&, const Command& command) {
                                order += std::holds_alternative<Barrier>(command.op) ? '|' : 'w';
                            });
        EXPECT_THAT(order, testing::ContainsRegex("w\\|+w\\|+w")) << buffers << " buffers";
    }
}

} // namespace
} // namespace barrier::modern
