#include <random>

#include "format/error.h"
#include "format/formats.h"
#include "tests/cli/fixture.h"

namespace barrier {
namespace {

template <class T> std::vector<std::uint8_t> stored_samples(Format format, std::vector<T> texel) {
    const TempFolder folder;
    const auto file = replay::write_output(folder.path(), image_output(format, 1, 1, texel));
    return std::get<replay::Picture>(replay::read_output(file)).bytes;
}

TEST(OutputFiles, PutChannelsInTheOrderOfRgba) {
    using Bytes = std::vector<std::uint8_t>;
    using Shorts = std::vector<std::uint16_t>;
    using Integers = std::vector<std::uint32_t>;
    EXPECT_THAT(stored_samples(Format::B8G8R8A8Srgb, Bytes{3, 2, 1, 4}), ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(stored_samples(Format::R8G8Unorm, Bytes{1, 2}), ElementsAre(1, 2, 0));
    EXPECT_THAT(stored_samples(Format::A8B8G8R8UnormPack32, Integers{0x04030201}),
                ElementsAre(1, 2, 3, 4));
    EXPECT_THAT(stored_samples(Format::R5G6B5UnormPack16, Shorts{0xf800}), ElementsAre(255, 0, 0));
    EXPECT_EQ(stored_samples(Format::A2B10G10R10UnormPack32, Integers{0xc00003ff}),
              bytes_of(Shorts{0xffff, 0, 0, 0xffff}));
    // Red 1.0, green 0, blue 2.0.
    EXPECT_EQ(stored_samples(Format::B10G11R11UfloatPack32, Integers{(15U << 6U) | (16U << 27U)}),
              bytes_of(Shorts{0x3c00, 0, 0x4000}));
}

TEST(OutputFiles, IgnoreTheUndefinedByteOf24BitDepth) {
    EXPECT_EQ(stored_samples(Format::X8D24UnormPack32, std::vector<std::uint32_t>{0x5affffff}),
              bytes_of(std::vector<float>{1}));
}

TEST(OutputFiles, ReadBackUnchangedInEveryFormat) {
    const TempFolder folder;
    std::mt19937 random(1);
    for (const EnumName& row : enum_names(Format{})) {
        const auto format = static_cast<Format>(row.value);
        if (format == Format::Undefined) {
            continue;
        }
        for_each_flag(aspects_of(format), [&](Aspect aspect) {
            replay::OutputData output{
                std::string(row.name), aspect_format(format, aspect), {5, 9, 1}, 2};
            output.bytes.resize(packed_size(format, aspect, output.extent, output.layers));
            std::generate(output.bytes.begin(), output.bytes.end(), std::ref(random));
            EXPECT_TRUE(replay::read_output(replay::write_output(folder.path(), output)) ==
                        replay::content_of(output))
                << row.name;
        });
    }
}

TEST(OutputFiles, KeepEveryBitOfFormatsWithoutPadding) {
    for (const Format format :
         {Format::R4G4UnormPack8, Format::A1R5G5B5UnormPack16, Format::A2R10G10B10UintPack32,
          Format::B10G11R11UfloatPack32, Format::E5B9G9R9UfloatPack32, Format::R16G16Sfloat,
          Format::R32G32B32Sint, Format::R64Uint, Format::D32Sfloat}) {
        const std::vector<std::uint8_t> zeros(format_info(format).block_bytes);
        for (std::size_t bit = 0; bit < zeros.size() * 8; ++bit) {
            std::vector<std::uint8_t> texel = zeros;
            texel[bit / 8] = 1U << (bit % 8);
            EXPECT_FALSE(replay::content_of(image_output(format, 1, 1, texel)) ==
                         replay::content_of(image_output(format, 1, 1, zeros)))
                << to_string(format) << " bit " << bit;
        }
    }
}

TEST(OutputFiles, GetTheExtensionOfTheirKindInAFolderMadeForThem) {
    const TempFolder folder;
    const auto written = [&](Format format) {
        return replay::write_output(folder / "a" / "b",
                                    image_output(format, 1, 1, std::vector{0.0F}));
    };
    EXPECT_EQ(written(Format::R8G8B8A8Unorm), folder / "a/b/image.png");
    EXPECT_EQ(written(Format::R32Sfloat), folder / "a/b/image.exr");
    EXPECT_EQ(read_file(written(Format::Undefined)), std::string(4, '\0'));
}

TEST(OutputFiles, NeverLandOutsideTheirFolder) {
    const TempFolder folder;
    EXPECT_THROW(replay::write_output(folder / "out", {.name = "../escaped"}), BadInput);
}

TEST(OutputFiles, ACutOffImageIsRefused) {
    const TempFolder folder;
    for (const Format format : {Format::R8G8B8A8Unorm, Format::R32Sfloat}) {
        const auto file = replay::write_output(folder.path(),
                                               image_output(format, 2, 2, std::vector{1, 2, 3, 4}));
        const std::string bytes = read_file(file);
        // A PNG's last 20 bytes are checksums and its end mark.
        for (std::size_t size = 0; size + 20 < bytes.size(); ++size) {
            write_file(file, bytes.substr(0, size));
            EXPECT_THROW(replay::read_output(file), BadInput) << file << ' ' << size;
        }
    }
}

} // namespace
} // namespace barrier
