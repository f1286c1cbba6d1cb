// The checker's seam for knowing more of a command's accesses than the trace says.
#pragma once

#include <functional>

#include "sync/hazards/hazard_log.h"

namespace barrier::sync {

/// Serves one pass over a trace, and stands between the tracker and the hazard log.
class Refiner {
public:
    virtual ~Refiner() = default;

    /// Takes every command in order. Returns the uses to judge in place of `bound`, valid until the
    /// next call, and clears `opaque` if those are all.
    virtual std::span<const Use> refine(const Command& command, QueueId queue, const Origin& origin,
                                        std::span<const Use> bound, bool& opaque) = 0;
    virtual void report(const Conflict& conflict) = 0;
    virtual void report(const Fault& fault) = 0;
};

/// Its arguments outlive what it makes.
using MakeRefiner =
    std::function<std::unique_ptr<Refiner>(const Objects&, const Tracker&, HazardLog&)>;

} // namespace barrier::sync
