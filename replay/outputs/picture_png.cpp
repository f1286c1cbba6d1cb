#include <cstdlib>
#include <memory>

#include <spng.h>

#include "format/error.h"
#include "replay/outputs/picture_files.h"

namespace barrier::replay {
namespace {

using PngContext = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

void check_png(int error) {
    if (error != 0) {
        throw BadInput(std::string("not a valid PNG image: ") + spng_strerror(error));
    }
}

} // namespace

std::string encode_png(const Picture& picture) {
    const PngContext png(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
    spng_ihdr header{.width = picture.width, .height = picture.height};
    header.bit_depth = 8 * sample_bytes(picture.type);
    header.color_type = picture.channels == 1   ? SPNG_COLOR_TYPE_GRAYSCALE
                        : picture.channels == 3 ? SPNG_COLOR_TYPE_TRUECOLOR
                                                : SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    check_png(spng_set_option(png.get(), SPNG_ENCODE_TO_BUFFER, 1));
    // A replay writes every frame, so speed counts for more than size.
    check_png(spng_set_option(png.get(), SPNG_IMG_COMPRESSION_LEVEL, 2));
    check_png(spng_set_option(png.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
    check_png(spng_set_ihdr(png.get(), &header));
    check_png(spng_encode_image(png.get(), picture.bytes.data(), picture.bytes.size(), SPNG_FMT_PNG,
                                SPNG_ENCODE_FINALIZE));
    std::size_t size = 0;
    int error = 0;
    const std::unique_ptr<void, decltype(&std::free)> file(
        spng_get_png_buffer(png.get(), &size, &error), std::free);
    check_png(error);
    return {static_cast<const char*>(file.get()), size};
}

Picture decode_png(std::span<const std::uint8_t> file) {
    const PngContext png(spng_ctx_new(0), spng_ctx_free);
    constexpr std::size_t most_metadata = 64 << 20;
    check_png(spng_set_chunk_limits(png.get(), most_metadata, most_metadata));
    check_png(spng_set_png_buffer(png.get(), file.data(), file.size()));
    spng_ihdr header{};
    check_png(spng_get_ihdr(png.get(), &header));
    const bool wide = header.bit_depth == 16;
    Picture picture{header.width, header.height, 4, wide ? SampleType::Uint16 : SampleType::Uint8};
    int format = wide ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
    spng_trns transparency{};
    const bool plain = header.bit_depth >= 8 && spng_get_trns(png.get(), &transparency) != 0;
    if (plain && (header.color_type == SPNG_COLOR_TYPE_GRAYSCALE ||
                  header.color_type == SPNG_COLOR_TYPE_TRUECOLOR)) {
        picture.channels = header.color_type == SPNG_COLOR_TYPE_GRAYSCALE ? 1 : 3;
        format = SPNG_FMT_PNG;
    }
    std::size_t size = 0;
    check_png(spng_decoded_image_size(png.get(), format, &size));
    if (size > max_picture_bytes) {
        throw BadInput("the image holds more than the limit of 2 GiB");
    }
    picture.bytes.resize(size);
    check_png(spng_decode_image(png.get(), picture.bytes.data(), size, format, SPNG_DECODE_TRNS));
    return picture;
}

} // namespace barrier::replay
