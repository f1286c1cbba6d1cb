// Reports the breaches that the Recorder has noted, each at the command that is at fault.
#pragma once

#include <functional>
#include <map>

#include "sync/dialects/breaches.h"
#include "sync/tracker/conflict.h"

namespace barrier::sync {

class NotedBreaches {
public:
    /// Make one for each submission.
    NotedBreaches(const Objects& objects, std::function<void(const Fault&)> report)
        : objects_(objects), report_(std::move(report)) {}

    void command(const Command& command, std::span<const Use> uses, const Origin& origin);

private:
    struct Note {
        Dependency where;
        Breach breach;
        Dialect dialect{};
    };

    void barrier(const Barrier& barrier, const Origin& origin);
    /// Reports the notes on a range: those on its use, or with none, those on a barrier.
    void settle(ObjectId resource, const ImageRange& range, const Use* use, const Origin& origin);

    const Objects& objects_;
    std::function<void(const Fault&)> report_;
    std::multimap<ObjectId, Note> open_;
    bool in_pass_ = false;
};

} // namespace barrier::sync
