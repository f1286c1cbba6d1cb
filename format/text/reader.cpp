#include <algorithm>
#include <charconv>

#include <flatbuffers/idl.h>
#include <fmt/core.h>

#include "format/error.h"
#include "format/file/chunk_codec.h"
#include "format/filtered_source.h"
#include "format/limits.h"
#include "format/text/names.h"
#include "format/text/scanner.h"
#include "format/text/text_form.h"

namespace barrier {
namespace {

constexpr const char* schema_text =
#include "format/schema_text.inc"
    ;

bool is_blob(std::string_view text, std::size_t open, std::size_t close) {
    std::string rest = std::string(text.substr(0, open)).append(text.substr(close));
    std::erase_if(rest, [](char c) { return c == ' ' || c == '\t' || c == '\n'; });
    return rest.find(R"("record_type":"Blob")") != std::string::npos;
}

/// Takes a long list of plain bytes out of a record's text. The parser would spend about a
/// hundred bytes of memory on each, and a video frame has millions.
std::optional<std::vector<std::uint8_t>> cut_out_bytes(std::string& text) {
    constexpr std::size_t shortest = 4096;
    const std::size_t open = text.find('[');
    const std::size_t close = text.find(']');
    if (close == std::string::npos || open > close || close - open < shortest ||
        !is_blob(text, open, close)) {
        return std::nullopt;
    }
    std::vector<std::uint8_t> bytes;
    const char* next = &text[open];
    const auto skip_space = [&] { next += std::strspn(next, " \t\n"); };
    do {
        ++next;
        skip_space();
        const auto [stop, error] = std::from_chars(next, &text[close], bytes.emplace_back());
        if (error != std::errc()) {
            return std::nullopt;
        }
        next = stop;
        skip_space();
    } while (*next == ',');
    if (next != &text[close]) {
        return std::nullopt;
    }
    text.replace(open + 1, close - open - 1, std::count(&text[open], &text[close], '\n'), '\n');
    return bytes;
}

/// Some of the parser's messages speak of its own workings.
std::string in_plain_words(const std::string& cause) {
    if (cause.starts_with("enum values need to be qualified")) {
        return "a number is needed here";
    }
    if (cause.starts_with("invalid number: \"null\"")) {
        return "a number can't be null; leave the field out for its default";
    }
    if (cause.starts_with("Cannot assign token starting with 'float constant'")) {
        return "this field takes a whole number, with no exponent";
    }
    if (cause.starts_with("Cannot assign token starting with '['")) {
        return "this field takes no list; flags are one string, such as \"Color Depth\"";
    }
    if (cause.starts_with("type mismatch or invalid value, an initializer of non-string")) {
        return "this field takes a number or one of its names, which are plain ASCII";
    }
    if (cause.starts_with("illegal character")) {
        return "a character that JSON allows only in a string, such as a curly quote";
    }
    if (const std::string start = "invalid number: "; cause.starts_with(start)) {
        return cause.ends_with(']') ? cause
                                    : cause.substr(start.size()) + " is no value of this field";
    }
    if (const std::string start = "struct: wrong number of initializers: ";
        cause.starts_with(start)) {
        return "every field of this " + cause.substr(start.size()) + " must be given";
    }
    return cause;
}

class TextReader final : public RecordSource {
public:
    explicit TextReader(const std::filesystem::path& path) : scanner_(path) {
        parser_.opts.allow_non_utf8 = true;
        if (!parser_.Parse(schema_text)) {
            throw std::logic_error("the built-in schema doesn't parse: " + parser_.error_);
        }
        for (const flatbuffers::StructDef* type : parser_.structs_.vec) {
            for (const flatbuffers::FieldDef* field : type->fields.vec) {
                if (const flatbuffers::EnumDef* names = field->value.type.enum_def) {
                    enum_fields_[field->name] |= names->attributes.Lookup("bit_flags") != nullptr;
                }
            }
        }
        head_ = scanner_.head().text;
        const auto head_lines = std::count(head_.begin(), head_.end(), '\n');
        require_readable(parse(head_ + "]}", scanner_.line() - head_lines).version);
        std::replace(head_.begin(), head_.end(), '\n', ' ');
    }

    std::optional<Record> next() override {
        std::optional<TextPiece> piece = done_ ? std::nullopt : scanner_.record();
        if (!piece) {
            finish();
            return std::nullopt;
        }
        line_ = piece->line;
        element_lines_ = std::move(piece->element_lines);
        std::optional<std::vector<std::uint8_t>> bytes = cut_out_bytes(piece->text);
        if (piece->text.size() > limits::parsed_text_bytes) {
            throw_at_line(line_, "the record's text is past the limit of 256 MiB");
        }
        tidy_enum_names(*piece, enum_fields_);
        Record record =
            std::move(parse("{records:[" + piece->text + "]}", line_).records[0].record);
        if (bytes) {
            auto* blob = std::get_if<Blob>(&record);
            if (blob == nullptr) {
                throw_at_line(line_, "the record has two types");
            }
            blob->bytes = std::move(*bytes);
        }
        return record;
    }

    [[nodiscard]] std::uint64_t line(std::optional<std::size_t> command) const {
        return command && *command < element_lines_.size() ? element_lines_[*command] : line_;
    }

private:
    static void require_readable(std::uint32_t version) {
        if (version > format_version) {
            throw BadInput(fmt::format("the trace has format version {}, and this barrier-tool "
                                       "reads up to {}; use a newer one",
                                       version, format_version));
        }
    }

    /// Tools that sort keys put the version after the records.
    void finish() {
        if (std::exchange(done_, true)) {
            return;
        }
        const TextPiece tail = scanner_.tail();
        const std::uint32_t version = parse(head_ + "]" + tail.text, tail.line).version;
        if (version == 0) {
            throw_at_line(1, "\"version\" is missing");
        }
        require_readable(version);
    }

    Chunk parse(const std::string& text, std::uint64_t first_line) {
        if (!parser_.ParseJson(text.c_str())) {
            // The parser's message reads "LINE: COLUMN: error: CAUSE", after any warnings. On
            // Windows it starts with "(LINE, COLUMN)".
            const std::string& message = parser_.error_;
            constexpr std::string_view mark = ": error: ";
            const std::size_t cause = message.find(mark);
            const std::size_t start =
                message.find_first_not_of('(', message.rfind('\n', cause) + 1);
            throw_at_line(first_line + std::strtoull(&message[start], nullptr, 10) - 1,
                          in_plain_words(message.substr(cause + mark.size(), 300)));
        }
        try {
            return decode_chunk({parser_.builder_.GetBufferPointer(), parser_.builder_.GetSize()});
        } catch (const BadInput& error) {
            throw_at_line(first_line, error.what());
        }
    }

    TextScanner scanner_;
    flatbuffers::Parser parser_;
    EnumFields enum_fields_;
    std::string head_;
    std::uint64_t line_ = 1;
    std::vector<std::uint64_t> element_lines_;
    bool done_ = false;
};

} // namespace

bool starts_like_text_form(std::string_view first_bytes) {
    if (first_bytes.starts_with("\xff\xfe") || first_bytes.starts_with("\xfe\xff")) {
        throw BadInput("the text is UTF-16 or UTF-32; save it as UTF-8");
    }
    if (first_bytes.starts_with(lfs_pointer_start)) {
        throw BadInput("it is a Git LFS pointer; run `git lfs pull` to get the trace");
    }
    // Traces and schemas share the extension .fbs.
    if (first_bytes.find("\nnamespace ") != std::string_view::npos) {
        throw BadInput("not a trace: it is a FlatBuffers schema");
    }
    const std::size_t first = first_bytes.find_first_not_of("\xef\xbb\xbf \t\r\n");
    if (first != std::string_view::npos && first_bytes.substr(first).starts_with("```")) {
        throw BadInput("the text is inside a Markdown fence; remove the lines with ```");
    }
    return first == std::string_view::npos || first_bytes[first] == '{' ||
           first_bytes[first] == '/';
}

std::unique_ptr<RecordSource> open_text_form(const std::filesystem::path& path) {
    return std::make_unique<TextReader>(path);
}

std::string line_prefix(const RecordSource& source, std::optional<std::size_t> command) {
    if (const auto* filter = dynamic_cast<const FilteredSource*>(&source)) {
        return line_prefix(filter->inner(), command);
    }
    const auto* text = dynamic_cast<const TextReader*>(&source);
    return text == nullptr ? "" : fmt::format("line {}: ", text->line(command));
}

} // namespace barrier
