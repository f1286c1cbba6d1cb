#include "replay/outputs/folder.h"

#include <utility>

#include "platform/paths.h"
#include "replay/outputs/files.h"

namespace barrier::replay {

WrittenFiles output_list(const std::filesystem::path& folder) {
    return WrittenFiles(folder / ".barrier-outputs");
}

std::filesystem::path OutputFolder::write(const OutputData& output) {
    finish();
    std::filesystem::path file = write_output(folder_, output);
    list_.add(platform::to_utf8(file.filename()), output.offset);
    return file;
}

void OutputFolder::finish() {
    if (!std::exchange(has_started_, true)) {
        list_.remove_all();
    }
}

} // namespace barrier::replay
