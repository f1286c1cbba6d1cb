// What the events of a timeline name by number, so that a frame that repeats costs little.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "format/objects.h"
#include "report/common/json.h"
#include "sync/hazards/findings.h"
#include "sync/uses/uses.h"

namespace barrier::report {

/// What an event does to one resource. The page has the same list.
enum class TouchMode : std::uint32_t { Read, Write, ReadWrite, Barrier, Transition, Note };

struct Touch {
    /// None for all memory, and for a note.
    ObjectId resource{};
    TouchMode mode{};
    std::string part;
    std::string scope;
    /// The layout that it needs, or leaves.
    std::string layout;
    std::string old_layout;
    ImageRange range{};
};

Touch touch_of(const Objects& objects, const sync::Use& use);
Touch touch_of(const Objects& objects, const Dependency& dependency);

/// Gives equal rows of numbers one number.
class RowTable {
public:
    using Row = std::vector<std::uint32_t>;

    std::uint32_t number(const Row& row);
    [[nodiscard]] const Row& operator[](std::uint32_t number) const { return rows_[number]; }
    [[nodiscard]] Json json() const;

private:
    std::vector<Row> rows_;
    std::unordered_map<std::string, std::uint32_t> numbers_;
};

class TimelineTables {
public:
    TimelineTables();

    /// The empty text is 0.
    std::uint32_t text(const std::string& text);
    /// Its place, queue, stage and access play no part.
    std::uint32_t actor(const sync::Party& party);
    std::uint32_t touch(const Objects& objects, const Touch& touch);
    std::uint32_t touch_list(const RowTable::Row& touches) { return lists_.number(touches); }
    void rename(const Rename& rename);

    /// The first party that got this number.
    [[nodiscard]] const sync::Party& party(std::uint32_t actor) const { return parties_[actor]; }
    /// 0 if no event touches it.
    [[nodiscard]] std::uint32_t resource_number(ObjectId id) const;
    [[nodiscard]] bool has_resource(std::uint32_t list, std::uint32_t resource) const;

    void add_to(Json& page) const;

private:
    struct Resource {
        ObjectId id{};
        std::string name;
        std::string description;
        std::optional<Image> image;
    };

    std::uint32_t resource(const Objects& objects, ObjectId id);

    std::vector<std::string> texts_;
    std::unordered_map<std::string, std::uint32_t> text_numbers_;
    std::vector<Resource> resources_{{}};
    std::unordered_map<ObjectId, std::uint32_t> resource_numbers_{{ObjectId::None, 0}};
    RowTable actors_;
    std::vector<sync::Party> parties_;
    RowTable touches_;
    RowTable lists_;
};

} // namespace barrier::report
