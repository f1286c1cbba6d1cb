#include <cstdlib>
#include <cstring>
#include <memory>

#include <tinyexr.h>

#include "format/error.h"
#include "replay/outputs/picture_files.h"

namespace barrier::replay {
namespace {

/// By TINYEXR_PIXELTYPE.
constexpr SampleType exr_types[] = {SampleType::Uint32, SampleType::Half, SampleType::Float};

[[noreturn]] void throw_exr_error(const char* message) {
    const std::string cause = message != nullptr ? message : "it is damaged";
    FreeEXRErrorMessage(message);
    throw BadInput("not a valid EXR image: " + cause.substr(0, cause.find('\n')));
}

std::string_view channel_names(std::size_t count) {
    return count == 1 ? "Y" : std::string_view("RGBA").substr(0, count);
}

/// Copies one channel between an interleaved picture and a plane.
void copy_samples(const Picture& picture, const std::uint8_t* from, std::size_t from_step,
                  std::uint8_t* to, std::size_t to_step) {
    const std::size_t size = sample_bytes(picture.type);
    for (std::size_t index = 0; index < std::size_t{picture.width} * picture.height; ++index) {
        std::memcpy(to + index * to_step * size, from + index * from_step * size, size);
    }
}

/// The picture that a header announces, still without samples.
Picture announced_picture(const EXRHeader& header) {
    const int count = header.num_channels;
    bool plain = header.tiled == 0 && (count == 1 || count == 3 || count == 4);
    for (int index = 0; plain && index < count; ++index) {
        const EXRChannelInfo& channel = header.channels[index];
        // EXR sorts channels by name, which reverses RGBA.
        const std::string_view name = channel_names(count).substr(count - 1 - index, 1);
        plain = channel.pixel_type == header.channels[0].pixel_type && channel.pixel_type >= 0 &&
                channel.pixel_type <= TINYEXR_PIXELTYPE_FLOAT && channel.x_sampling == 1 &&
                channel.y_sampling == 1 && (count == 1 || name == channel.name);
    }
    if (!plain) {
        throw BadInput("only EXR images of grey, RGB or RGBA scan lines of one type can be read");
    }
    const EXRBox2i& window = header.data_window;
    const std::int64_t width = std::int64_t{window.max_x} - window.min_x + 1;
    const std::int64_t height = std::int64_t{window.max_y} - window.min_y + 1;
    const SampleType type = exr_types[header.channels[0].pixel_type];
    const auto most = static_cast<std::int64_t>(max_picture_bytes / sample_bytes(type) / count);
    if (width <= 0 || height <= 0 || width > most / height) {
        throw BadInput("the image is empty, or holds more than the limit of 2 GiB");
    }
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height),
            static_cast<std::uint32_t>(count), type};
}

} // namespace

std::string encode_exr(const Picture& picture) {
    const std::size_t count = picture.channels;
    const std::size_t plane_bytes = picture.bytes.size() / count;
    std::vector<std::uint8_t> samples(picture.bytes.size());
    std::vector<unsigned char*> planes(count);
    std::vector<EXRChannelInfo> channels(count);
    std::vector<int> types(count, picture.type == SampleType::Uint32 ? TINYEXR_PIXELTYPE_UINT
                                  : picture.type == SampleType::Half ? TINYEXR_PIXELTYPE_HALF
                                                                     : TINYEXR_PIXELTYPE_FLOAT);
    for (std::size_t index = 0; index < count; ++index) {
        const std::size_t channel = count - 1 - index;
        channels[index].name[0] = channel_names(count)[channel];
        planes[index] = &samples[index * plane_bytes];
        copy_samples(picture, &picture.bytes[channel * sample_bytes(picture.type)], count,
                     planes[index], 1);
    }
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = static_cast<int>(count);
    header.channels = channels.data();
    header.pixel_types = header.requested_pixel_types = types.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    EXRImage image;
    InitEXRImage(&image);
    image.num_channels = header.num_channels;
    image.images = planes.data();
    image.width = static_cast<int>(picture.width);
    image.height = static_cast<int>(picture.height);
    unsigned char* memory = nullptr;
    const char* error = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&image, &header, &memory, &error);
    const std::unique_ptr<unsigned char, decltype(&std::free)> file(memory, std::free);
    if (size == 0) {
        throw_exr_error(error);
    }
    return {file.get(), file.get() + size};
}

Picture decode_exr(std::span<const std::uint8_t> file) {
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, file.data(), file.size()) != TINYEXR_SUCCESS ||
        version.multipart != 0 || version.non_image != 0) {
        throw BadInput("not an EXR file of one flat image");
    }
    const char* error = nullptr;
    EXRHeader header;
    InitEXRHeader(&header);
    const std::unique_ptr<EXRHeader, decltype(&FreeEXRHeader)> owned_header(&header, FreeEXRHeader);
    if (ParseEXRHeaderFromMemory(&header, &version, file.data(), file.size(), &error) != 0) {
        throw_exr_error(error);
    }
    Picture picture = announced_picture(header);
    EXRImage image;
    InitEXRImage(&image);
    if (LoadEXRImageFromMemory(&image, &header, file.data(), file.size(), &error) != 0) {
        throw_exr_error(error);
    }
    const std::unique_ptr<EXRImage, decltype(&FreeEXRImage)> owned_image(&image, FreeEXRImage);
    const std::size_t size = sample_bytes(picture.type);
    const std::size_t count = picture.channels;
    picture.bytes.resize(size * count * picture.width * picture.height);
    for (std::size_t index = 0; index < count; ++index) {
        copy_samples(picture, image.images[index], 1, &picture.bytes[(count - 1 - index) * size],
                     count);
    }
    return picture;
}

} // namespace barrier::replay
