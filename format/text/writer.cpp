// FlatBuffers' own printer rounds floats to six places, so the text is written here.
#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include <flatbuffers/util.h>

#include "format/error.h"
#include "format/text/field_walk.h"
#include "format/text/text_form.h"
#include "platform/paths.h"

namespace barrier {
namespace {

/// JSON has no infinity or NaN, and many of its readers round integers of 16 digits.
bool needs_quotes(std::string_view scalar) {
    const bool is_integer = scalar.find_first_not_of("0123456789") == std::string_view::npos;
    return is_integer ? scalar.size() >= 16 : scalar.find('n') != std::string_view::npos;
}

/// A field on each line, so that a changed value is a changed line. Structs stay on one.
class TextWriter final : public TextFormSink, private FieldVisitor {
public:
    explicit TextWriter(const std::filesystem::path& path)
        : name_(platform::to_utf8(path)), file_(path, std::ios::binary) {
        out_ = "{";
        levels_.emplace_back();
        scalar("version", std::to_string(format_version));
        open("records", Group::List);
    }

    void write(const Record& record) override {
        open({}, Group::Table);
        walk_fields("record", record, *this);
        close(Group::Table);
    }

    void finish() override {
        close(Group::List);
        close(Group::Table);
        out_ += '\n';
        flush();
    }

    void flush() override {
        if (!file_.write(out_.data(), std::ssize(out_)).flush()) {
            throw BadInput(name_ + ": can't write: " + std::strerror(errno));
        }
        out_.clear();
    }

private:
    struct Level {
        bool one_line = false;
        bool empty = true;
    };

    void new_line() {
        if (out_.size() > (1U << 20U)) {
            flush();
        }
        out_.append("\n").append(2 * levels_.size(), ' ');
    }

    void start(std::string_view key) {
        const bool first = std::exchange(levels_.back().empty, false);
        if (levels_.back().one_line) {
            out_ += first ? "" : ", ";
        } else {
            out_ += first ? "" : ",";
            new_line();
        }
        if (!key.empty()) {
            out_.append("\"").append(key).append("\": ");
        }
    }

    void member_type(std::string_view key, std::string_view type) override {
        symbol(std::string(key) + "_type", type);
    }

    void open(std::string_view key, Group group) override {
        start(key);
        out_ += group == Group::Table || group == Group::Struct ? '{' : '[';
        levels_.push_back({.one_line = group == Group::Struct || group == Group::Numbers});
    }

    void close(Group group) override {
        const Level level = levels_.back();
        levels_.pop_back();
        if (!level.one_line && !level.empty) {
            new_line();
        }
        out_ += group == Group::Table || group == Group::Struct ? '}' : ']';
    }

    void scalar(std::string_view key, std::string_view digits) override {
        start(key);
        const char* const quote = needs_quotes(digits) ? "\"" : "";
        out_.append(quote).append(digits).append(quote);
    }

    void symbol(std::string_view key, std::string_view names) override {
        std::string spaced(names);
        std::replace(spaced.begin(), spaced.end(), '|', ' ');
        text(key, spaced);
    }

    void id(std::string_view key, ObjectId id) override { scalar(key, std::to_string(raw(id))); }

    void text(std::string_view key, std::string_view text) override {
        start(key);
        const std::string terminated(text);
        flatbuffers::EscapeString(terminated.c_str(), terminated.size(), &out_,
                                  /*allow_non_utf8=*/true, /*natural_utf8=*/false);
    }

    void bytes(std::string_view key, std::span<const std::uint8_t> bytes) override {
        numbers(key, bytes, 32);
    }

    void words(std::string_view key, std::span<const std::uint32_t> words) override {
        numbers(key, words, 16);
    }

    template <class T>
    void numbers(std::string_view key, std::span<const T> values, std::size_t per_line) {
        open(key, values.size() > per_line ? Group::List : Group::Numbers);
        for (std::size_t index = 0; index < values.size(); ++index) {
            if (index % per_line == 0) {
                start({});
            } else {
                out_ += ',';
            }
            char digits[10];
            out_.append(digits, std::to_chars(digits, std::end(digits), values[index]).ptr);
        }
        close(Group::List);
    }

    std::string name_;
    std::ofstream file_;
    std::string out_;
    std::vector<Level> levels_;
};

} // namespace

std::unique_ptr<TextFormSink> create_text_form(const std::filesystem::path& path) {
    return std::make_unique<TextWriter>(path);
}

} // namespace barrier
