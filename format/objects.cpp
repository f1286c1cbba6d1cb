#include "format/objects.h"

#include <algorithm>
#include <bit>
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

const Objects::Slot* Objects::find_slowly(ObjectId id) const {
    const auto found = slots_.find(id);
    return found == slots_.end() ? nullptr : &found->second;
}

const Record& Objects::add(Record record, std::vector<ObjectId> references) {
    for (const ObjectId used : references) {
        ++slots_.at(used).users;
    }
    const ObjectId id = defined_id(record);
    const Slot& slot =
        slots_.emplace(id, Slot{std::move(record), std::move(references)}).first->second;
    near_[raw(id) % near_slots] = {id, &slot};
    const Record& added = slot.record;
    if (const auto* buffer = std::get_if<Buffer>(&added); buffer && buffer->address != 0) {
        addressed_.emplace(buffer->address, buffer->id);
        largest_addressed_ = std::max(largest_addressed_, buffer->size);
    } else if (const auto* structure = std::get_if<Structure>(&added)) {
        structures_.insert(structure->id);
    }
    return added;
}

void Objects::unlist(const Record& record) {
    if (const auto* buffer = std::get_if<Buffer>(&record)) {
        auto [entry, end] = addressed_.equal_range(buffer->address);
        while (entry != end) {
            entry = entry->second == buffer->id ? addressed_.erase(entry) : std::next(entry);
        }
    } else if (const auto* structure = std::get_if<Structure>(&record)) {
        structures_.erase(structure->id);
    }
}

const Buffer* Objects::buffer_at(std::uint64_t address) const {
    // Buffers that alias may lie inside each other. The one that reaches furthest is the safest.
    const Buffer* best = nullptr;
    for (auto entry = std::make_reverse_iterator(addressed_.upper_bound(address));
         entry != addressed_.rend() && address - entry->first < largest_addressed_; ++entry) {
        const Buffer* buffer = &get(entry->second);
        const std::uint64_t end = buffer->address + buffer->size;
        if (address < end && (best == nullptr || end >= best->address + best->size)) {
            best = buffer;
        }
    }
    return best;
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
        unlist(slot.record);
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
        if (const auto node = slots_.extract(id)) {
            unlist(node.mapped().record);
            near_[raw(id) % near_slots] = {};
        }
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

PipelineKind kind_of(const Pipeline& pipeline) {
    for (const PipelineShader& shader : pipeline.shaders) {
        switch (shader.stage) {
        case ShaderStage::Compute: return PipelineKind::Compute;
        case ShaderStage::Vertex: return PipelineKind::Vertices;
        case ShaderStage::Mesh: return PipelineKind::Mesh;
        default: break;
        }
    }
    return PipelineKind::RayTracing;
}

std::vector<ObjectId> Objects::ids() const {
    std::vector<ObjectId> all;
    all.reserve(slots_.size());
    for (const auto& [id, slot] : slots_) {
        all.push_back(id);
    }
    std::sort(all.begin(), all.end());
    return all;
}

std::uint32_t values_in_query(const QueryPool& pool) {
    if (pool.type == QueryType::PipelineStatistics) {
        return std::popcount(raw(pool.statistics));
    }
    return pool.type == QueryType::TransformFeedbackStream ? 2 : 1;
}

} // namespace barrier
