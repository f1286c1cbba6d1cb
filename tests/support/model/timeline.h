// A trace as the reference model sees it: plain lists of accesses and of links that order them.
#pragma once

#include "sync/hazards/findings.h"
#include "sync/uses/uses.h"
#include "tests/support/scenario/scopes.h"

namespace barrier::model {

/// Times count all commands and host events in the trace's order. The host is queue None.
struct Moment {
    QueueId queue{};
    std::uint64_t time = 0;
};

/// One dependency, or one half of a semaphore, a fence or a submission.
struct Link {
    Moment first;  ///< the first scope is what comes before this on its queue
    Moment second; ///< the second scope is what comes after this on its queue
    Dependency masks;
    /// In place of an access scope: every write in the first scope becomes available, or every
    /// available write becomes visible to all in the second.
    bool flushes_all = false;
    bool reveals_all = false;
    /// Links that chain into this one whatever their stages, as a signal does into its wait.
    std::vector<std::size_t> after;
};

struct Touch {
    enum class By : std::uint8_t { Command, Transition, Host };
    By by{};
    Moment moment;
    sync::Place place;
    CallSiteId site{};
    sync::Use use;
    std::size_t link = 0;   ///< a transition's own
    std::uint64_t pass = 0; ///< when its pass began, for an access to an attachment
    Layout old_layout{};    ///< a transition's; the use has the new one
};

struct Resource {
    std::string name;
    Layout initial_layout{};
};

struct Timeline {
    std::vector<Link> links; ///< each chains only into later ones
    std::vector<Touch> touches;
    std::unordered_map<ObjectId, Resource> resources;
};

Timeline read_timeline(const std::vector<Record>& records);

} // namespace barrier::model
