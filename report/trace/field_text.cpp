#include "report/trace/field_text.h"

#include <utility>

#include <fmt/core.h>

#include "format/formats.h"
#include "format/text/field_walk.h"
#include "report/common/text.h"

namespace barrier::report {
namespace {

std::string run_text(std::string_view noun, std::uint64_t first, std::uint64_t count) {
    if (count <= 1) {
        return count == 0 ? fmt::format("no {}s", noun) : fmt::format("{} {}", noun, first);
    }
    return fmt::format("{}s {}-{}", noun, first, first + count - 1);
}

class LineWriter final : public FieldVisitor {
public:
    explicit LineWriter(const Objects& objects) : objects_(objects) {}

    std::string line;

    void member_type(std::string_view key, std::string_view type) override {
        start(key);
        line += type;
    }

    void open(std::string_view key, Group group) override {
        groups_.push_back(group);
        if (groups_.size() > 1) {
            start(key, 1);
            line += group == Group::Table ? '{' : group == Group::Struct ? '(' : '[';
            first_ = true;
        }
    }

    void close(Group group) override {
        groups_.pop_back();
        if (!groups_.empty()) {
            line += group == Group::Table ? '}' : group == Group::Struct ? ')' : ']';
        }
        first_ = false;
    }

    void scalar(std::string_view key, std::string_view digits) override {
        start(key);
        line += digits;
    }

    void symbol(std::string_view key, std::string_view names) override { scalar(key, names); }

    void id(std::string_view key, ObjectId id) override {
        if (key == "id" || id == ObjectId::None) {
            scalar(key, std::to_string(raw(id)));
        } else if (key == "site") {
            scalar(key, site_text(objects_, static_cast<CallSiteId>(raw(id))));
        } else {
            scalar(key, object_text(objects_, id));
        }
    }

    void text(std::string_view key, std::string_view text) override {
        scalar(key, in_quotes(text));
    }

    void bytes(std::string_view key, std::span<const std::uint8_t> bytes) override {
        scalar(key, '<' + counted(bytes.size(), "byte") + '>');
    }

    void words(std::string_view key, std::span<const std::uint32_t> words) override {
        if (words.size() > 16) {
            scalar(key, '<' + counted(words.size(), "word") + '>');
            return;
        }
        open(key, Group::Numbers);
        for (const std::uint32_t word : words) {
            scalar({}, std::to_string(word));
        }
        close(Group::Numbers);
    }

private:
    /// `opened` is 1 if the innermost group is the field itself.
    void start(std::string_view key, std::size_t opened = 0) {
        const bool in_table = groups_.empty() || groups_.rbegin()[opened] == Group::Table;
        if (!std::exchange(first_, false)) {
            line += in_table ? " " : ", ";
        }
        if (!key.empty()) {
            line.append(key).push_back('=');
        }
    }

    const Objects& objects_;
    std::vector<Group> groups_;
    bool first_ = true;
};

} // namespace

std::string object_text(const Objects& objects, ObjectId id) {
    const Record* record = objects.find_record(id);
    if (const auto* view = std::get_if<ImageView>(record)) {
        return object_text(objects, object_id(view->image)) +
               range_text(objects.get(view->image), view->range);
    }
    const auto has_name = []<class T>(const T& object) {
        if constexpr (requires { object.name; }) {
            return !object.name.empty();
        }
        return false;
    };
    const bool named = record != nullptr && std::visit(has_name, *record);
    return named ? in_quotes(objects.name(id)) : objects.name(id);
}

std::string bytes_text(ByteRange bytes) { return run_text("byte", bytes.offset, bytes.size); }

std::string range_text(const Image& image, const ImageRange& range) {
    std::string text;
    if (range.aspects != aspects_of(image.format)) {
        text += ' ' + to_string(range.aspects);
    }
    if (range.mips != image.mips) {
        text += ' ' + run_text("mip", range.first_mip, range.mips);
    }
    if (range.layers != image.layers || range.first_layer != 0) {
        text += ' ' + run_text("layer", range.first_layer, range.layers);
    }
    return text;
}

std::string site_text(const Objects& objects, CallSiteId site) {
    const CallSite* found = objects.find(site);
    if (found == nullptr || found->frames.empty()) {
        return {};
    }
    const StackFrame& frame = found->frames.front();
    const std::string& path = frame.file.empty() ? frame.module : frame.file;
    const std::string name = printable(path.substr(path.find_last_of("/\\") + 1));
    return frame.file.empty() ? fmt::format("{}+{:#x}", name, frame.offset)
                              : fmt::format("{}:{}", name, frame.line);
}

std::string fields_text(const Objects& objects, const Record& record) {
    LineWriter writer(objects);
    walk_fields({}, record, writer);
    return std::move(writer.line);
}

std::string fields_text(const Objects& objects, const Operation& op) {
    LineWriter writer(objects);
    walk_fields({}, op, writer);
    return std::move(writer.line);
}

} // namespace barrier::report
