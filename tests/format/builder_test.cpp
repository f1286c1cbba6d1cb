#include "format/trace_builder.h"
#include "tests/format/reading.h"

namespace barrier {
namespace {

class Builder : public testing::Test {
protected:
    MemorySink sink;
    TraceBuilder builder{sink, TraceInfo{}};
};

TEST_F(Builder, StoresEqualValuesOnce) {
    const BlobId first = builder.share(Blob{.bytes = {1, 2, 3}});
    EXPECT_EQ(builder.share(Blob{.bytes = {1, 2, 3}}), first);
    EXPECT_NE(builder.share(Blob{.bytes = {1, 2, 4}}), first);
    EXPECT_EQ(only<Blob>(sink.records).size(), 2U);
}

TEST_F(Builder, TellsValuesApartByKindAndByWhereAFieldEnds) {
    EXPECT_NE(raw(builder.share(Blob{})), raw(builder.share(CallSite{})));
    EXPECT_NE(builder.share(CallSite{.frames = {{"ab", "c"}}}),
              builder.share(CallSite{.frames = {{"a", "bc"}}}));
}

TEST_F(Builder, GivesEqualObjectsIdentitiesOfTheirOwn) {
    EXPECT_NE(builder.define(Buffer{.size = 4}), builder.define(Buffer{.size = 4}));
}

TEST_F(Builder, RetiringAnObjectRetiresTheValuesThatNameItDirectlyOrNot) {
    const BufferId buffer = builder.define(Buffer{.size = 4});
    const GeometryId geometry = builder.share(Geometry{.vertices = {{buffer, 0, 4}}});
    const CommandListId list =
        builder.share(CommandList{.commands = {{Draw{.geometry = geometry}}}});
    const BlobId unrelated = builder.share(Blob{});
    builder.retire(buffer);
    EXPECT_FALSE(builder.is_shared(geometry));
    EXPECT_FALSE(builder.is_shared(list));
    EXPECT_TRUE(builder.is_shared(unrelated));
}

TEST_F(Builder, EvictsWhatWasUsedLongestAgoAndTheTraceStaysValid) {
    const auto share_blob = [&](int fill) {
        return builder.share(Blob{.bytes = std::vector<std::uint8_t>(4 << 20, fill)});
    };
    const BlobId often = builder.share(Blob{.bytes = {1}});
    const BlobId once = share_blob(0);
    for (int fill = 1; fill < 100 && builder.is_shared(once); ++fill) {
        share_blob(fill);
        builder.share(Blob{.bytes = {1}});
        builder.evict();
    }
    EXPECT_FALSE(builder.is_shared(once));
    EXPECT_TRUE(builder.is_shared(often));
    builder.finish();
    TraceReader reader(std::move(sink.records));
    while (reader.next() != nullptr) {
    }
    EXPECT_EQ(reader.objects().find(once), nullptr);
    EXPECT_TRUE(reader.complete());
}

} // namespace
} // namespace barrier
