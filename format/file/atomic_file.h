#pragma once

#include <filesystem>
#include <string_view>

namespace barrier {

/// An output that appears whole or not at all: write to temporary(), then commit(). Without a
/// commit the temporary is removed, and an existing target is left as it was.
class AtomicFile {
public:
    /// Throws BadInput, naming the target, if it can't be written.
    explicit AtomicFile(std::filesystem::path target);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }
    /// A file that this replaces keeps its permissions.
    void commit();

private:
    std::filesystem::path target_;
    std::filesystem::path temporary_;
};

void write_file_atomically(const std::filesystem::path& target, std::string_view bytes);

/// For a program's main(): a signal that asks it to stop then leaves no temporary behind, and a
/// limit on file sizes fails the write instead of ending the process.
void remove_temporaries_on_signals();

} // namespace barrier
