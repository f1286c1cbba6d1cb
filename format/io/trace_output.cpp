#include "format/io/trace_output.h"

#include <cctype>

#include "format/error.h"
#include "format/text/text_form.h"
#include "platform/paths.h"

namespace barrier {
namespace {

bool has_json_extension(const std::filesystem::path& file) {
    std::string extension = platform::to_utf8(file.extension());
    for (char& letter : extension) {
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return extension == ".json";
}

} // namespace

template <class F> void TraceOutput::naming_the_target(F work) {
    try {
        work();
    } catch (const BadInput& error) {
        // The sink's message starts with the temporary's name.
        throw BadInput(
            name_ + std::string(error.what()).substr(platform::to_utf8(file_.temporary()).size()));
    }
}

TraceOutput::TraceOutput(const std::filesystem::path& target, Compression compression)
    : name_(platform::to_utf8(target)), is_text_(has_json_extension(target)), file_(target) {
    naming_the_target([&] {
        sink_ = is_text_ ? create_text_form(file_.temporary())
                         : create_chunk_file(file_.temporary(), compression);
    });
}

void TraceOutput::write(const Record& record) {
    naming_the_target([&] { sink_->write(record); });
}

const std::filesystem::path& TraceOutput::close() {
    naming_the_target([&] {
        if (auto* text = dynamic_cast<TextFormSink*>(sink_.get())) {
            text->finish();
        } else if (sink_) {
            sink_->flush();
        }
    });
    sink_.reset();
    return file_.temporary();
}

void TraceOutput::commit() {
    close();
    file_.commit();
}

} // namespace barrier
