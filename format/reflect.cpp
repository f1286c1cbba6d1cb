#include "format/reflect.h"

#include "format/footprint.h"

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

std::vector<ObjectId> references(const Record& record) { return footprint(record).named; }

} // namespace barrier
