// The input is a suite's manifest.
#include "format/error.h"
#include "replay/suite/manifest.h"
#include "tests/support/temp_folder.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace barrier;
    static const TempFolder folder;
    const std::filesystem::path file = folder / replay::manifest_name;
    write_file(file, std::string(data, data + size));
    try {
        const replay::Manifest manifest(file.parent_path());
        static_cast<void>(manifest.settings("bloom", "vulkan", "llvmpipe"));
        manifest.require_matches({"bloom", "shadows"});
    } catch (const BadInput&) {
        return 0;
    }
    return 0;
}
