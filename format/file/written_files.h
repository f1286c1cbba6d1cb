// Which files of a folder this tool wrote, so that it may replace them and no others.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace barrier {

/// A text file beside them, with a line for each: a hash of its contents, a number, and its name.
/// The hash 0 marks a file that is not ours.
class WrittenFiles {
public:
    /// Reads the list, if there is one. Throws BadInput if it is damaged.
    explicit WrittenFiles(std::filesystem::path list);

    [[nodiscard]] bool exists() const { return exists_; }
    [[nodiscard]] bool lists(const std::string& name) const {
        return files_.contains(name) && !is_foreign(name);
    }
    /// What add() was given.
    [[nodiscard]] std::uint64_t number_of(const std::string& name) const;

    /// Takes a file that has just been written into the list's folder.
    void add(const std::string& name, std::uint64_t number = 0);
    /// Notes a file that is somebody else's.
    void add_foreign(const std::string& name);
    [[nodiscard]] bool is_foreign(const std::string& name) const;
    /// Removes the list and the files, but for those that `kept` lists, or that have changed since.
    void remove_all(const WrittenFiles* kept = nullptr);

private:
    struct Entry {
        std::uint64_t hash = 0;
        std::uint64_t number = 0;
    };

    void append(const std::string& name, const Entry& entry);

    std::filesystem::path list_;
    std::map<std::string, Entry> files_;
    bool exists_ = false;
};

} // namespace barrier
