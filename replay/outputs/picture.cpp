#include "replay/outputs/picture.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "format/error.h"
#include "format/formats.h"

namespace barrier::replay {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Where one channel lies in a texel, and where it goes in a pixel.
struct Field {
    std::uint32_t first_bit;
    std::uint32_t bits;
    std::uint32_t channel;
};

std::vector<Field> fields_of(const FormatInfo& info) {
    std::vector<FormatChannel> channels = info.channels;
    // vk.xml 1.3.239 gives this format's red channel 10 bits.
    if (info.format == Format::B10G11R11UfloatPack32) {
        channels.back().bits = 11;
    }
    const bool word_per_channel = info.packed_bits != 0 && info.packed_bits < info.block_bytes * 8;
    std::vector<Field> fields;
    std::uint32_t used = 0;
    for (const FormatChannel& channel : channels) {
        // A picture's only channel is its first, also if that is alpha.
        const std::size_t place =
            channels.size() > 1 ? std::string_view("RGBA").find(channel.name) : 0;
        Field field{used, channel.bits, place < 4 ? static_cast<std::uint32_t>(place) : 0};
        if (word_per_channel) {
            field.first_bit = used + info.packed_bits - channel.bits;
        } else if (info.packed_bits != 0 && channel.name != 'D') {
            field.first_bit = info.packed_bits - used - channel.bits;
        }
        used += word_per_channel ? info.packed_bits : channel.bits;
        fields.push_back(field);
    }
    return fields;
}

SampleType sample_type_for(std::uint32_t bits, Numeric numeric) {
    const bool is_float = numeric == Numeric::Sfloat || numeric == Numeric::Ufloat;
    if (bits > 16) {
        return is_float || numeric == Numeric::Unorm ? SampleType::Float : SampleType::Uint32;
    }
    if (is_float) {
        return SampleType::Half;
    }
    return bits > 8 ? SampleType::Uint16 : SampleType::Uint8;
}

/// Spreads a narrow channel over the sample's range. Different values stay different.
std::uint32_t widen(std::uint64_t value, std::uint32_t bits, SampleType type) {
    const std::uint64_t most = (std::uint64_t{1} << bits) - 1;
    if (type == SampleType::Half) {
        // Unsigned 10- and 11-bit floats are halves without the sign and the lowest bits.
        return value << (15 - bits);
    }
    if (type == SampleType::Float) {
        return std::bit_cast<std::uint32_t>(
            static_cast<float>(static_cast<double>(value) / static_cast<double>(most)));
    }
    return (value * (type == SampleType::Uint8 ? 0xff : 0xffff) + most / 2) / most;
}

void copy_field(const OutputData& output, std::size_t texel_bytes, Field field, Picture& picture) {
    const std::size_t size = sample_bytes(picture.type);
    const std::size_t pixel_bytes = size * picture.channels;
    const std::size_t count = picture.bytes.size() / pixel_bytes;
    const std::uint8_t* const from = output.bytes.data() + field.first_bit / 8;
    std::uint8_t* const to = picture.bytes.data() + field.channel * size;
    if (field.bits == size * 8) {
        for (std::size_t byte = 0; byte < size; ++byte) {
            for (std::size_t index = 0; index < count; ++index) {
                to[index * pixel_bytes + byte] = from[index * texel_bytes + byte];
            }
        }
        return;
    }
    const std::uint32_t shift = field.first_bit % 8;
    for (std::size_t index = 0; index < count; ++index) {
        std::uint64_t word = 0;
        std::memcpy(&word, from + index * texel_bytes, (shift + field.bits + 7) / 8);
        const std::uint64_t value = (word >> shift) & ((std::uint64_t{1} << field.bits) - 1);
        const std::uint32_t sample = widen(value, field.bits, picture.type);
        std::memcpy(to + index * pixel_bytes, &sample, size);
    }
}

} // namespace

std::size_t sample_bytes(SampleType type) {
    if (type == SampleType::Uint8) {
        return 1;
    }
    return type == SampleType::Uint16 || type == SampleType::Half ? 2 : 4;
}

std::uint32_t opaque_alpha(SampleType type) {
    constexpr std::uint32_t by_type[] = {0xff, 0xffff, 0xffffffff, 0x3c00, 0x3f800000};
    return by_type[raw(type)];
}

void make_opaque(Picture& picture) {
    const std::size_t size = sample_bytes(picture.type);
    const std::uint32_t alpha = opaque_alpha(picture.type);
    for (std::size_t at = 3 * size; picture.channels == 4 && at < picture.bytes.size();
         at += 4 * size) {
        std::memcpy(&picture.bytes[at], &alpha, size);
    }
}

std::optional<Picture> to_picture(const OutputData& output) {
    if (output.format == Format::Undefined || output.format == Format::E5B9G9R9UfloatPack32 ||
        output.bytes.empty()) {
        return std::nullopt;
    }
    const FormatInfo& info = format_info(output.format);
    if (info.compressed || info.block != Extent3{1, 1, 1} || info.channels.front().bits > 32) {
        return std::nullopt;
    }
    const std::vector<Field> fields = fields_of(info);
    std::uint32_t widest = 0;
    for (const Field& field : fields) {
        widest = std::max(widest, field.bits);
    }
    Picture picture{
        .width = output.extent.width,
        .height = output.extent.height * output.extent.depth * output.layers,
        .channels = fields.size() == 2 ? 3 : static_cast<std::uint32_t>(fields.size()),
        .type = sample_type_for(widest, info.channels.front().numeric),
    };
    const std::size_t pixels = std::size_t{picture.width} * picture.height;
    if (pixels * info.block_bytes != output.bytes.size()) {
        throw BadInput("output " + output.name + ": its texels don't fill its extent");
    }
    picture.bytes.resize(pixels * picture.channels * sample_bytes(picture.type));
    for (const Field& field : fields) {
        copy_field(output, info.block_bytes, field, picture);
    }
    if (output.opaque) {
        make_opaque(picture);
    }
    return picture;
}

} // namespace barrier::replay
