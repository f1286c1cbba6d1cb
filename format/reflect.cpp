#include "format/reflect.h"

#include <algorithm>

namespace barrier {

ObjectId defined_id(const Record& record) {
    return std::visit(
        []<class T>(const T& value) {
            if constexpr (Object<T>) {
                return object_id(value.id);
            }
            return ObjectId::None;
        },
        record);
}

std::vector<ObjectId> references(const Record& record) {
    std::vector<ObjectId> ids;
    // A long list names the same few objects again and again; this keeps most repeats from the
    // sort.
    ObjectId recent[64] = {};
    const ObjectId own = defined_id(record);
    for_each_enum(record, [&]<class E>(std::string_view /*field*/, const E& value) {
        if constexpr (Id<E>) {
            const ObjectId id = object_id(value);
            ObjectId& slot = recent[raw(id) % std::size(recent)];
            if (id != ObjectId::None && id != own && slot != id) {
                ids.push_back(slot = id);
            }
        }
    });
    std::sort(ids.begin(), ids.end());
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

} // namespace barrier
