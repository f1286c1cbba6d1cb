#include "format/image_twins.h"

#include <algorithm>

#include "format/formats.h"

namespace barrier {

void ImageTwins::define(const Image& image) {
    if (!are_identical_aliases(image, image)) {
        return;
    }
    const Place place{image.heap, image.heap_offset};
    const auto [begin, end] = groups_.equal_range(place);
    auto group = std::find_if(begin, end, [&](const auto& each) {
        return are_identical_aliases(image, each.second.first);
    });
    if (group == end) {
        group = groups_.emplace(place, Group{image});
    }
    ++group->second.alive;
    members_[image.id] = {group->second.first.id, place};
}

ObjectId ImageTwins::retire(ObjectId id) {
    const auto member = members_.find(static_cast<ImageId>(id));
    if (member == members_.end()) {
        return id;
    }
    const ImageId first = member->second.first;
    const auto [begin, end] = groups_.equal_range(member->second.place);
    const auto group =
        std::find_if(begin, end, [&](const auto& each) { return each.second.first.id == first; });
    if (group == end || --group->second.alive != 0) {
        return ObjectId::None;
    }
    groups_.erase(group);
    return object_id(first);
}

void ImageTwins::take(const Record& record) {
    if (const auto* image = std::get_if<Image>(&record)) {
        define(*image);
    } else if (const auto* dead = std::get_if<Retire>(&record)) {
        for (const ObjectId id : dead->objects) {
            retire(id);
        }
    }
}

ImageId ImageTwins::first_of(ImageId id) const {
    const auto member = members_.find(id);
    return member != members_.end() ? member->second.first : id;
}

} // namespace barrier
