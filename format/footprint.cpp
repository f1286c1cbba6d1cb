#include "format/footprint.h"

#include <algorithm>

#include "format/reflect.h"

namespace barrier {
namespace {

class FootprintWalk {
public:
    FootprintWalk(ObjectId own, Footprint& result) : own_(own), result_(result) {}

    template <class T> void add(const T& value) {
        if constexpr (Id<T>) {
            name(object_id(value));
        } else if constexpr (Aggregate<T>) {
            Members<T>::each([&](std::string_view, auto member) { add(value.*member); });
        } else if constexpr (is_variant<T>) {
            std::visit([this](const auto& member) { this->add(member); }, value);
        } else if constexpr (requires { value.size(); }) {
            result_.bytes += value.size() * sizeof(typename T::value_type);
            if constexpr (!std::is_arithmetic_v<typename T::value_type>) {
                for (const auto& element : value) {
                    add(element);
                }
            }
        }
    }

private:
    void name(ObjectId id) {
        ObjectId& slot = recent_[raw(id) % std::size(recent_)];
        if (id != ObjectId::None && id != own_ && slot != id) {
            result_.named.push_back(slot = id);
        }
    }

    ObjectId own_;
    Footprint& result_;
    /// A long list names the same objects again and again; this keeps most repeats from the sort.
    ObjectId recent_[512] = {};
};

} // namespace

Footprint footprint(const Record& record) {
    Footprint result{.bytes = sizeof record};
    FootprintWalk(defined_id(record), result).add(record);
    std::sort(result.named.begin(), result.named.end());
    result.named.erase(std::unique(result.named.begin(), result.named.end()), result.named.end());
    return result;
}

} // namespace barrier
