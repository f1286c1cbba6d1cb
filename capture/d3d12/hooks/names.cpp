// The names that a program gives its objects.
#include "capture/d3d12/hooks/hook.h"

#include <flatbuffers/util.h>

namespace barrier::interposer {
namespace {

constexpr GUID narrow_name_key = {
    0x429b8c22, 0x9188, 0x4b0c, {0x87, 0x42, 0xac, 0xb0, 0xbf, 0x85, 0xc2, 0x00}};
constexpr GUID wide_name_key = {
    0x4cca5fd8, 0x921f, 0x42c8, {0x85, 0x66, 0x70, 0xca, 0xf2, 0xa9, 0xb7, 0x41}};

bool is_key(const GUID& given, const GUID& key) {
    return std::memcmp(&given, &key, sizeof key) == 0;
}

} // namespace

std::string text_of(const void* letters, std::size_t unit_bytes, std::size_t most) {
    const auto unit = [&](std::size_t index) {
        std::uint32_t value = 0;
        if (letters != nullptr && index < most) {
            std::memcpy(&value, static_cast<const char*>(letters) + index * unit_bytes, unit_bytes);
        }
        return value;
    };
    std::string text;
    for (std::size_t index = 0; unit(index) != 0; ++index) {
        std::uint32_t letter = unit(index);
        if (letter >> 10U == 0x36 && unit(index + 1) >> 10U == 0x37) {
            letter = 0x10000 + ((letter & 0x3ffU) << 10U | (unit(++index) & 0x3ffU));
        }
        if (unit_bytes == 1) {
            text += static_cast<char>(letter);
        } else {
            flatbuffers::ToUTF8(std::min(letter, 0x10ffffU), &text);
        }
    }
    return text;
}

void hook_names(void* object) {
    hook_success<&ID3D12ObjectVtbl::SetName, Object>(object, [](Object& named, const void* name) {
        named.capture->rename(named, text_of(name, named.capture->name_unit_bytes, SIZE_MAX));
    });
    hook_success<&ID3D12ObjectVtbl::SetPrivateData, Object>(
        object, [](Object& named, const GUID& key, UINT size, const void* data) {
            if (is_key(key, narrow_name_key) || is_key(key, wide_name_key)) {
                const std::size_t unit =
                    is_key(key, narrow_name_key) ? 1 : named.capture->name_unit_bytes;
                named.capture->rename(named, text_of(data, unit, size / unit));
            }
        });
}

} // namespace barrier::interposer
