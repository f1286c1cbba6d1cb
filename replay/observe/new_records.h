// The records that an instrumented trace gives next, with ids for the objects that it adds.
#pragma once

#include <deque>

#include "format/error.h"
#include "format/trace.h"

namespace barrier::replay {

struct NewRecords {
    template <Object T> auto define(T object) {
        if (last_id == UINT32_MAX) {
            throw Unavailable("the trace's ids leave none for the objects that observing adds");
        }
        const auto id = object.id = static_cast<decltype(T::id)>(++last_id);
        pending.emplace_back(std::move(object));
        return id;
    }

    void retire(std::vector<ObjectId> objects) { pending.emplace_back(Retire{std::move(objects)}); }

    std::uint32_t last_id = 0;
    std::deque<Record> pending;
};

} // namespace barrier::replay
