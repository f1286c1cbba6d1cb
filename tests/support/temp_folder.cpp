#include "tests/support/temp_folder.h"

#include <fstream>

#include "platform/temporaries.h"

namespace barrier {

TempFolder::TempFolder() : path_(platform::make_temporary_folder("barrier t\xc3\xa9st-")) {}

TempFolder::~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& file) {
    std::string bytes(std::filesystem::file_size(file), '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw std::runtime_error("can't read " + file.string());
    }
    return bytes;
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
    if (!std::ofstream(file, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush()) {
        throw std::runtime_error("can't write " + file.string());
    }
}

} // namespace barrier
