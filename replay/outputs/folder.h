// A folder of output files, which may hold its owner's other files too.
#pragma once

#include "format/file/written_files.h"
#include "replay/outputs/output.h"

namespace barrier::replay {

/// The list that says which of a folder's files are outputs, and where each readback starts.
WrittenFiles output_list(const std::filesystem::path& folder);

/// Takes the outputs of one run in place of an earlier run's. Those go when the first new one
/// comes, or at finish(), so a run that can't start loses nothing.
class OutputFolder {
public:
    explicit OutputFolder(const std::filesystem::path& folder)
        : folder_(folder), list_(output_list(folder)) {}

    /// As write_output().
    std::filesystem::path write(const OutputData& output);
    void finish();

private:
    std::filesystem::path folder_;
    WrittenFiles list_;
    bool has_started_ = false;
};

} // namespace barrier::replay
