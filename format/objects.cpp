#include "format/objects.h"

#include <cctype>
#include <utility>

#include <fmt/core.h>

#include "format/error.h"
#include "format/reflect.h"

namespace barrier {
namespace {

template <class T>
concept Named = requires(T object) {
    object.name;
};

/// "ImageView" becomes "image view".
std::string in_words(std::string_view type) {
    std::string words;
    for (const char letter : type) {
        if (std::isupper(letter) != 0 && !words.empty()) {
            words += ' ';
        }
        words += static_cast<char>(std::tolower(letter));
    }
    return words;
}

} // namespace

const Record* Objects::find_record(ObjectId id) const {
    const auto found = slots_.find(id);
    return found == slots_.end() ? nullptr : &found->second.record;
}

bool Objects::is_nameable(ObjectId id) const {
    const auto found = slots_.find(id);
    return found != slots_.end() && !found->second.retired;
}

const Record& Objects::add(Record record, std::vector<ObjectId> references) {
    for (const ObjectId used : references) {
        ++slots_.at(used).users;
    }
    const ObjectId id = defined_id(record);
    return slots_.emplace(id, Slot{std::move(record), std::move(references)}).first->second.record;
}

void Objects::rename(const Rename& rename) {
    std::visit(
        [&]<class T>(T& object) {
            if constexpr (Named<T>) {
                object.name = rename.name;
            }
        },
        slots_.at(rename.object).record);
}

std::vector<ObjectId> Objects::retire(std::span<const ObjectId> ids) {
    std::vector<ObjectId> dead;
    for (const ObjectId id : ids) {
        Slot& slot = slots_.at(id);
        if (!std::exchange(slot.retired, true) && slot.users == 0) {
            dead.push_back(id);
        }
    }
    for (std::size_t index = 0; index < dead.size(); ++index) {
        for (const ObjectId used : slots_.at(dead[index]).references) {
            Slot& slot = slots_.at(used);
            if (--slot.users == 0 && slot.retired) {
                dead.push_back(used);
            }
        }
    }
    return dead;
}

void Objects::erase(std::span<const ObjectId> ids) {
    for (const ObjectId id : ids) {
        slots_.erase(id);
    }
}

void Objects::throw_missing(ObjectId id) {
    throw BadInput(id == ObjectId::None
                       ? "an object is needed where none is named"
                       : fmt::format("object {} does not exist, or is of another kind", raw(id)));
}

std::string Objects::name_of(ObjectId id) const {
    const Record* record = find_record(id);
    if (record == nullptr) {
        return fmt::format("object {}", raw(id));
    }
    std::string name;
    std::visit(
        [&]<class T>(const T& object) {
            if constexpr (Named<T>) {
                name = object.name;
            }
        },
        *record);
    return name.empty() ? fmt::format("{} {}", in_words(type_name(*record)), raw(id)) : name;
}

} // namespace barrier
