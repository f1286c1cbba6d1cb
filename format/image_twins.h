// Images that are identical aliases of each other, and so are one image to a replay.
#pragma once

#include <map>
#include <unordered_map>

#include "format/trace.h"

namespace barrier {

/// Twins are identical aliases that are alive together, or that a third one joins in time.
class ImageTwins {
public:
    void define(const Image& image);

    /// Returns the object whose storage dies with this one: itself, for the last of some twins the
    /// first of them, and None while a twin lives on.
    ObjectId retire(ObjectId id);

    /// Does one of the above, if the record asks for it.
    void take(const Record& record);

    /// The id that stands for an image and all its twins, also after they have died.
    [[nodiscard]] ImageId first_of(ImageId id) const;

private:
    using Place = std::pair<HeapId, std::uint64_t>;
    struct Group {
        Image first;
        std::size_t alive = 0;
    };
    struct Member {
        ImageId first;
        Place place;
    };

    std::multimap<Place, Group> groups_;
    std::unordered_map<ImageId, Member> members_;
};

} // namespace barrier
