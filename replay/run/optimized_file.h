#pragma once

#include "format/file/chunk_file.h"
#include "sync/optimize.h"

namespace barrier::replay {

/// Optimizes a trace into a file that is only needed for a while.
inline sync::OptimizeResult write_optimized(const OpenInput& open,
                                            const std::filesystem::path& file,
                                            const sync::OptimizeOptions& options = {}) {
    std::unique_ptr<RecordSink> sink;
    sync::OptimizeResult result = sync::optimize(
        open,
        [&]() -> RecordSink& {
            sink.reset();
            sink = create_chunk_file(file);
            return *sink;
        },
        options);
    sink->flush();
    return result;
}

} // namespace barrier::replay
