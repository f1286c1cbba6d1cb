#include <cstring>

#include <xxhash.h>
#include <zstd.h>

#include "format/trace_generated.h"
#include "tests/format/reading.h"

namespace barrier {
namespace {

/// Without shaders, whose validation would take most of these tests' time.
Records three_submissions() {
    constexpr CommandListId list{3};
    return {TraceInfo{},
            Queue{sample::queue},
            Buffer{sample::lights, "lights", 64},
            CommandList{list, "", {{FillBuffer{sample::lights, {0, 64}}}}},
            Submission{sample::queue, 1, {}, {list}},
            Submission{sample::queue, 2, {}, {list}},
            Submission{sample::queue, 3, {}, {list}},
            End{}};
}

class TraceFile : public testing::Test {
protected:
    /// The refusal of a file with one chunk whose checks hold, whatever size it claims.
    std::string refusal_of_chunk(std::string_view plain, std::uint32_t claimed) {
        std::string payload(ZSTD_compressBound(plain.size()), '\0');
        payload.resize(
            ZSTD_compress(payload.data(), payload.size(), plain.data(), plain.size(), 1));
        std::uint32_t header[4] = {static_cast<std::uint32_t>(payload.size()), claimed};
        header[2] = XXH3_64bits(payload.data(), payload.size());
        header[3] = XXH3_64bits_withSeed(header, 12, 1);
        const std::string_view header_bytes(reinterpret_cast<const char*>(header), sizeof header);
        write_file(file, bytes.substr(0, 16).append(header_bytes) + payload);
        return refusal(file);
    }

    TempFolder folder;
    std::filesystem::path file = sample::write(folder / "trace.fbs", three_submissions());
    std::string bytes = read_file(file);
};

TEST_F(TraceFile, CutAtAnyByteOpensUpToItsLastWholeSubmission) {
    std::vector<std::size_t> counts;
    for (std::size_t size = 0; size <= bytes.size(); ++size) {
        write_file(file, bytes.substr(0, size));
        if (const std::string error = refusal(file); !error.empty()) {
            ASSERT_TRUE(counts.empty()) << size << " bytes: " << error;
            EXPECT_THAT(error, HasSubstr(size == 0 ? "empty" : "cut off"));
            continue;
        }
        TraceReader reader(file);
        const std::size_t submissions = only<Submission>(read_all(reader)).size();
        EXPECT_EQ(reader.complete(), size == bytes.size());
        if (counts.empty() || counts.back() != submissions) {
            counts.push_back(submissions);
        }
    }
    EXPECT_THAT(counts, ElementsAre(1, 2, 3));
}

TEST_F(TraceFile, EveryFlippedBitIsDetected) {
    for (std::size_t bit = 0; bit < bytes.size() * 8; ++bit) {
        std::string damaged = bytes;
        damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
        write_file(file, damaged);
        ASSERT_THAT(refusal(file), HasSubstr(bit < 64 ? "not a trace" : "damaged")) << bit;
    }
}

TEST_F(TraceFile, ANewerVersionSaysSo) {
    ++bytes[8];
    const auto check = static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), 12));
    std::memcpy(&bytes[12], &check, sizeof check);
    write_file(file, bytes);
    EXPECT_THAT(refusal(file),
                AllOf(StartsWith(file.generic_string()), HasSubstr("use a newer"),
                      HasSubstr("format version " + std::to_string(format_version + 1))));
}

TEST_F(TraceFile, ADecompressionBombIsRefusedWhateverSizeItClaims) {
    const std::string zeros(16 << 20, '\0');
    EXPECT_THAT(refusal_of_chunk(zeros, UINT32_MAX), HasSubstr("limit of 512 MiB"));
    EXPECT_THAT(refusal_of_chunk(zeros, 1 << 20), HasSubstr("its stated size"));
    EXPECT_THAT(refusal_of_chunk(zeros, 500 << 20), HasSubstr("its stated size"));
}

TEST_F(TraceFile, AChunkThatRepeatsOneBlobByReferenceIsRefused) {
    flatbuffers::FlatBufferBuilder builder;
    const std::vector<std::uint8_t> contents(1 << 16);
    const auto blob = wire::CreateBlobDirect(builder, wire::BlobId{1}, &contents);
    const std::vector entries(1000, wire::CreateEntry(builder, wire::Record::Blob, blob.Union()));
    builder.Finish(wire::CreateChunkDirect(builder, 0, &entries));
    const std::string_view plain(reinterpret_cast<const char*>(builder.GetBufferPointer()),
                                 builder.GetSize());
    EXPECT_THAT(refusal_of_chunk(plain, plain.size()), HasSubstr("unfolds past the limit"));
}

TEST_F(TraceFile, ADroppedChunkIsDetected) {
    const auto end_of_chunk = [&](std::size_t start) {
        std::uint32_t size = 0;
        std::memcpy(&size, &bytes[start], sizeof size);
        return start + 16 + size;
    };
    const std::size_t second = end_of_chunk(16);
    write_file(file, bytes.substr(0, second) + bytes.substr(end_of_chunk(second)));
    EXPECT_THAT(refusal(file), HasSubstr("damaged: chunk 2"));
}

TEST_F(TraceFile, BytesAfterTheEndAreRefused) {
    write_file(file, bytes + bytes);
    EXPECT_THAT(refusal(file), HasSubstr("after its end"));
}

} // namespace
} // namespace barrier
