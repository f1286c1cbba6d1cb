#include "format/io/valid_shaders.h"

#include <fstream>
#include <mutex>
#include <unordered_set>

#include <fmt/core.h>
#include <spirv-tools/libspirv.h>
#include <xxhash.h>

#include "format/error.h"
#include "format/validate/validate.h"
#include "platform/parallel.h"

namespace barrier {
namespace {

std::string_view bytes_of(const Shader& shader) {
    return {reinterpret_cast<const char*>(shader.spirv.data()), 4 * shader.spirv.size()};
}

struct KnownShaders {
    std::mutex mutex;
    std::unordered_set<std::string> all;
    std::size_t bytes = 0;
};

KnownShaders& known_shaders() {
    static KnownShaders known;
    return known;
}

/// One of a fixed number of files, so that the cache can't grow for ever. Empty: it is not kept.
std::filesystem::path cache_slot(std::string_view bytes) {
    constexpr std::size_t quick_bytes = 8 << 10;
    constexpr std::size_t most_bytes = 1 << 20;
    constexpr std::uint64_t slots = 4096;
    static const std::filesystem::path home = platform::cache_folder();
    return home.empty() || bytes.size() < quick_bytes || bytes.size() > most_bytes
               ? std::filesystem::path()
               : home / "valid-spirv" /
                     std::to_string(XXH3_64bits(bytes.data(), bytes.size()) % slots);
}

void validate_with_cache(const Shader& shader) {
    const std::filesystem::path slot = cache_slot(bytes_of(shader));
    const std::string entry =
        fmt::format("{}\n{}\n{}", spvSoftwareVersionString(), format_version, bytes_of(shader));
    std::string stored(entry.size() + 1, '\0');
    stored.resize(
        std::ifstream(slot, std::ios::binary).read(stored.data(), std::ssize(stored)).gcount());
    if (stored != entry) {
        validate(shader, Objects());
        // A cache that can't be written, or an entry that is torn, only costs time.
        if (std::error_code ignored; !slot.empty()) {
            create_directories(slot.parent_path(), ignored);
            permissions(slot.parent_path(), std::filesystem::perms::owner_all, ignored);
            std::ofstream(slot, std::ios::binary) << entry;
        }
    }
    note_valid(shader);
}

} // namespace

bool is_known_valid(const Shader& shader) {
    const std::scoped_lock lock(known_shaders().mutex);
    return known_shaders().all.contains(std::string(bytes_of(shader)));
}

void note_valid(const Shader& shader) {
    constexpr std::size_t most_bytes = 64 << 20;
    KnownShaders& known = known_shaders();
    const std::scoped_lock lock(known.mutex);
    if (known.bytes > most_bytes) {
        known.all.clear();
        known.bytes = 0;
    }
    known.bytes += known.all.emplace(bytes_of(shader)).second ? bytes_of(shader).size() : 0;
}

void validate_shaders(std::span<const Shader* const> shaders) {
    platform::for_each_in_parallel(shaders, [](const Shader* shader) {
        try {
            if (!is_known_valid(*shader)) {
                validate_with_cache(*shader);
            }
            return true;
        } catch (const BadInput&) {
            return false; // the reader says so when it gets there
        }
    });
}

} // namespace barrier
