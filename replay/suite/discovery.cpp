#include "replay/suite/discovery.h"

#include <algorithm>
#include <fstream>

#include "format/error.h"
#include "format/file/chunk_file.h"
#include "format/text/text_form.h"
#include "platform/paths.h"
#include "replay/suite/goldens.h"
#include "replay/suite/program.h"

namespace barrier::replay {
namespace {

/// Traces are known by their content.
bool is_case(const std::filesystem::path& file) {
    const bool is_json = file.extension() == ".json" && file.filename() != manifest_name;
    std::error_code error;
    if (file.extension() == ".fbs" || !is_regular_file(file, error)) {
        return file.extension() == ".fbs" || is_json;
    }
    // With sorted keys, the first "record_type" follows the lists of features and extensions.
    std::string start(1 << 17, '\0');
    start.resize(
        std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
    if (!is_json) {
        return start.size() >= 16 && starts_like_chunk_file(start) && file.extension() != ".tmp";
    }
    std::erase(start, '\0'); // as UTF-16 has them
    return start.find_first_not_of(" \t\r\n\xef\xbb\xbf\xff\xfe") == std::string::npos ||
           start.starts_with(lfs_pointer_start) || start.find("record_type") != std::string::npos;
}

bool is_our_own(const std::filesystem::path& entry) {
    return entry.filename() == kept_traces_folder || exists(entry / kept_traces_list) ||
           platform::to_utf8(entry.filename()).starts_with(".barrier-");
}

/// `above` holds the real folders on the way here, so that a link back up is not followed for ever.
void collect(const std::filesystem::path& root, const std::filesystem::path& below,
             std::vector<std::filesystem::path> above, std::set<std::string>& traces,
             std::set<std::string>& goldens) {
    const std::filesystem::path real = canonical(root / below);
    if (std::ranges::count(above, real) != 0) {
        return;
    }
    above.push_back(real);
    for (const std::filesystem::path& entry : std::filesystem::directory_iterator(root / below)) {
        const std::filesystem::path name = below / entry.filename();
        if (std::error_code error; !is_directory(entry, error)) {
            if (is_case(entry)) {
                traces.insert(platform::to_utf8(name));
            }
        } else if (entry.extension() == ".goldens") {
            goldens.insert(platform::to_utf8(name));
        } else if (!is_our_own(entry)) {
            collect(root, name, above, traces, goldens);
        }
    }
}

} // namespace

std::set<std::string> all_cases(const std::filesystem::path& folder, const Manifest& manifest) {
    if (!is_directory(folder)) {
        throw BadInput(platform::to_utf8(folder) + ": not a folder");
    }
    std::set<std::string> names;
    std::set<std::string> goldens;
    collect(folder, {}, {}, names, goldens);
    for (const auto& program : manifest.programs) {
        if (!names.insert(program.first).second) {
            throw BadInput(platform::to_utf8(folder / manifest_name) + ": the program " +
                           program.first + " has the name of a trace");
        }
        for (std::size_t index = 0;
             goldens.erase(goldens_name(file_name_for(program.first), index)) != 0; ++index) {
        }
    }
    for (const std::string& orphan : goldens) {
        names.insert(orphan.substr(0, orphan.rfind('.')));
    }
    if (names.empty()) {
        throw BadInput(platform::to_utf8(folder) + ": the suite holds no trace");
    }
    manifest.require_matches(names);
    return names;
}

} // namespace barrier::replay
