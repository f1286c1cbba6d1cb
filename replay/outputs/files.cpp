#include "replay/outputs/files.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "format/error.h"
#include "format/file/atomic_file.h"
#include "format/file/chunk_file.h"
#include "platform/paths.h"
#include "replay/outputs/picture_files.h"

namespace barrier::replay {
namespace {

std::string_view as_chars(const std::vector<std::uint8_t>& bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::vector<std::uint8_t> read_bytes(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) {
        throw BadInput("can't be read: " + error.message());
    }
    std::vector<std::uint8_t> bytes(size);
    std::ifstream stream(file, std::ios::binary);
    if (!stream.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
        throw BadInput(std::string("can't be read: ") + std::strerror(errno));
    }
    return bytes;
}

} // namespace

std::filesystem::path write_output(const std::filesystem::path& folder, const OutputData& output) {
    if (output.name.empty() || output.name.find_first_of("/\\:") != std::string::npos) {
        throw BadInput("\"" + output.name + "\" can't be the name of a file");
    }
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
        throw BadInput(platform::to_utf8(folder) + ": can't make the folder: " + error.message());
    }
    const auto write = [&](const char* extension, std::string_view bytes) {
        std::filesystem::path file = folder / (output.name + extension);
        write_file_atomically(file, bytes);
        return file;
    };
    const std::optional<Picture> picture = to_picture(output);
    if (!picture) {
        return write(".bin", as_chars(output.bytes));
    }
    if (picture->type == SampleType::Uint8 || picture->type == SampleType::Uint16) {
        return write(".png", encode_png(*picture));
    }
    return write(".exr", encode_exr(*picture));
}

OutputContent content_of(OutputData output) {
    if (std::optional<Picture> picture = to_picture(output)) {
        return std::move(*picture);
    }
    return std::move(output.bytes);
}

OutputContent read_output(const std::filesystem::path& file) {
    try {
        std::vector<std::uint8_t> bytes = read_bytes(file);
        if (file.extension() == ".bin") {
            return bytes;
        }
        if (as_chars(bytes).starts_with(png_signature)) {
            return decode_png(bytes);
        }
        if (as_chars(bytes).starts_with(exr_signature)) {
            return decode_exr(bytes);
        }
        throw BadInput(bytes.empty() ? "the file is empty" : "not a PNG or EXR image");
    } catch (const BadInput& error) {
        throw BadInput(platform::to_utf8(file) + ": " + error.what());
    }
}

bool has_output_extension(const std::filesystem::path& file) {
    const std::filesystem::path extension = file.extension();
    return extension == ".png" || extension == ".exr" || extension == ".bin";
}

bool is_output_file(const std::filesystem::path& file) {
    // Opening a pipe could block for good.
    if (!std::filesystem::is_regular_file(file)) {
        return false;
    }
    std::string start(8, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    return start.starts_with(png_signature) || start.starts_with(exr_signature) ||
           (has_output_extension(file) && !starts_like_chunk_file(start));
}

} // namespace barrier::replay
