#pragma once

#include <filesystem>
#include <string_view>

#include "platform/temporaries.h"

namespace barrier {

/// An output that appears whole or not at all: write to temporary(), then commit(). Without a
/// commit the temporary is removed, and an existing target is left as it was.
class AtomicFile {
public:
    /// Throws BadInput, naming the target, if it can't be written.
    explicit AtomicFile(std::filesystem::path target);

    [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_.path(); }
    /// A file that this replaces keeps its permissions.
    void commit();

private:
    std::filesystem::path target_;
    platform::TemporaryPath temporary_;
};

void write_file_atomically(const std::filesystem::path& target, std::string_view bytes);
void copy_file_atomically(const std::filesystem::path& source, const std::filesystem::path& target);

} // namespace barrier
