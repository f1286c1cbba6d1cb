#include "format/file/written_files.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include <fmt/core.h>
#include <xxhash.h>

#include "format/error.h"
#include "platform/paths.h"

namespace barrier {
namespace {

std::optional<std::uint64_t> hash_of_file(const std::filesystem::path& file) {
    std::error_code error;
    if (!is_regular_file(symlink_status(file, error))) {
        return std::nullopt;
    }
    std::ifstream stream(file, std::ios::binary);
    std::vector<char> block(1 << 18);
    std::uint64_t hash = 1;
    while (stream.read(block.data(), std::ssize(block)) || stream.gcount() != 0) {
        hash = XXH3_64bits_withSeed(block.data(), stream.gcount(), hash);
    }
    return stream.eof() ? std::optional(hash) : std::nullopt;
}

} // namespace

WrittenFiles::WrittenFiles(std::filesystem::path list)
    : list_(std::move(list)), exists_(is_regular_file(list_)) {
    if (!exists_) {
        return;
    }
    std::ifstream file(list_);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line.substr(0, line.find('\r')));
        Entry entry;
        std::string name;
        words >> std::hex >> entry.hash >> std::dec >> entry.number;
        // The list may come from a stranger's checkout, and must not lead out of its folder.
        if (!std::getline(words.ignore(), name) || std::filesystem::path(name).has_parent_path()) {
            throw BadInput(platform::to_utf8(list_) +
                           ": this list of written files is damaged; delete it");
        }
        files_[name] = entry;
    }
}

std::uint64_t WrittenFiles::number_of(const std::string& name) const {
    return files_.at(name).number;
}

void WrittenFiles::add(const std::string& name, std::uint64_t number) {
    append(name, {hash_of_file(list_.parent_path() / name).value_or(1), number});
}

void WrittenFiles::add_foreign(const std::string& name) { append(name, {}); }

bool WrittenFiles::is_foreign(const std::string& name) const {
    const auto found = files_.find(name);
    return found != files_.end() && found->second.hash == 0;
}

void WrittenFiles::append(const std::string& name, const Entry& entry) {
    if (!exists_ || is_symlink(list_)) {
        remove(list_);
    }
    std::ofstream file(list_, std::ios::binary | std::ios::app);
    if (!(file << fmt::format("{:016x} {} {}\n", entry.hash, entry.number, name)).flush()) {
        throw BadInput(platform::to_utf8(list_) + ": can't write: " + std::strerror(errno));
    }
    files_[name] = entry;
    exists_ = true;
}

void WrittenFiles::remove_all(const WrittenFiles* kept) {
    for (const auto& [name, entry] : files_) {
        const std::filesystem::path file = list_.parent_path() / name;
        if (entry.hash != 0 && (kept == nullptr || !kept->lists(name)) &&
            hash_of_file(file) == entry.hash) {
            remove(file);
        }
    }
    if (exists_) {
        remove(list_);
    }
    files_.clear();
    exists_ = false;
}

} // namespace barrier
