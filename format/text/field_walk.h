// Hands a record's fields to code that turns them into text, without a case for each type.
#pragma once

#include "format/trace.h"

namespace barrier {

enum class Group {
    Table,
    Struct,
    /// A list of tables, structs or strings.
    List,
    /// A list of numbers or ids.
    Numbers
};

/// `key` is empty for a list's element.
class FieldVisitor {
public:
    virtual ~FieldVisitor() = default;

    /// Comes before the open() of a union's member.
    virtual void member_type(std::string_view key, std::string_view type) = 0;
    virtual void open(std::string_view key, Group group) = 0;
    virtual void close(Group group) = 0;

    /// A bool or a number, in digits that read back as the same value.
    virtual void scalar(std::string_view key, std::string_view text) = 0;
    /// An enum's name, or flags' names joined with '|'. No flags at all is the scalar 0.
    virtual void symbol(std::string_view key, std::string_view names) = 0;
    virtual void id(std::string_view key, ObjectId id) = 0;
    virtual void text(std::string_view key, std::string_view text) = 0;
    virtual void bytes(std::string_view key, std::span<const std::uint8_t> bytes) = 0;
    virtual void words(std::string_view key, std::span<const std::uint32_t> words) = 0;
};

// Both leave out the fields of a table that have their default.
void walk_fields(std::string_view key, const Record& record, FieldVisitor& visitor);
void walk_fields(std::string_view key, const Operation& op, FieldVisitor& visitor);

} // namespace barrier
