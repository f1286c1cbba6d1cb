// Which queries have been written, for the copies that wait for their results.
#pragma once

#include "format/objects.h"
#include "sync/tracker/conflict.h"

namespace barrier::sync {

class Queries {
public:
    void command(const Command& command, QueueId queue, const Origin& origin);
    /// Any record but a submission.
    void host(const Record& record);
    /// A fault for each copy whose wait nothing has ended. Its pool may be gone.
    [[nodiscard]] std::vector<Fault> finish() const;

private:
    struct Wait {
        QueueId queue{};
        Origin origin;
        RangeSet missing;
    };

    void write(QueryPoolId pool, std::uint64_t first, std::uint64_t count, QueueId queue);

    std::unordered_map<QueryPoolId, RangeSet> written_;
    std::map<QueryPoolId, Wait> waits_; ///< the first of each pool that is still open
    std::uint32_t views_ = 1;           ///< a query in a multiview pass takes one for each view
    bool is_blind_ = false;             ///< an unsupported call may have written any
};

} // namespace barrier::sync
